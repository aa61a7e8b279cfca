import type { Containment } from "@shonin/core/run/containment";
import type { Progress } from "@shonin/core/task/commands";
import type { TaskRecord } from "@shonin/core/task/record";
import type { Redactor } from "@shonin/core/text/redact";
import type { Run } from "@shonin/host/run/types";
import type { Agent } from "../agents/agent.ts";
import type { Mirror } from "../git/mirror.ts";
import type { Workspace } from "../git/workspace.ts";
import type { OutputLog } from "./output-log.ts";
import type { Slots } from "./slots.ts";

/** Everything that one step may use. */
export type StepContext = {
  /** As of the step's last report. */
  readonly task: TaskRecord;
  /** Holds the task's folders. */
  root: string;
  workspace: Workspace;
  mirror: Mirror;
  env: Record<string, string>;
  redactor: Redactor;
  agent: Agent;
  run: Run;
  containment: Containment;
  /** Holds the `shonin` that agents are given. */
  tools: string;
  testSlots: Slots;
  output: OutputLog;
  /** Aborts when the task is cancelled, the lease is lost, or the worker stops. */
  signal: AbortSignal;
  /** Waits for room for one cap. An agent's step has that already. */
  admit(): Promise<() => void>;
  report(progress: Progress): Promise<void>;
  saveBundle(commit: string, bundle: Buffer): Promise<void>;
};
