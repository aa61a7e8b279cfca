import type { Progress } from "@shonin/core/task/commands";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Workspace } from "../git/workspace.ts";
import type { Runtime } from "../runtime.ts";
import type { Job } from "../store/jobs.ts";
import type { Sandbox } from "../workspace/sandbox.ts";

/** Everything that a running job may use. Its `signal` aborts when it is called off or paused, or the worker stops. */
export type JobContext = Sandbox & {
  runtime: Runtime;
  job: Job;
  /** As of the job's last report, or a person's last message. */
  readonly task: TaskRecord;
  /** Calls back when `task` has changed, until the returned function is called. */
  watchTask(listener: () => void): () => void;
  /** `env`, without the values that came through the API. */
  envBeforeApproval: Sandbox["env"];
  /** The task's own folder on this worker, which only a step may use. */
  workspace: Workspace;
  report(progress: Progress): Promise<void>;
  /** Waits out the database's outages, which are none of the task's. Any other error is thrown. */
  persist<Result>(action: () => Promise<Result>): Promise<Result>;
};
