import type { CheckRun, Mutant } from "../api/checks.ts";
import type { AttachedFile, LineComment } from "../api/collaboration.ts";
import type { LeftOut, PullRequest, Signed } from "../api/commit.ts";
import type { Change, Failure } from "../api/events.ts";
import type { Finding } from "../api/evidence.ts";
import type { MergeRequest } from "../api/merge.ts";
import type { Preview } from "../api/preview.ts";
import type { Denial, Parked, Task } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";
import type { SettingsPatch } from "../project/settings.ts";
import type { FollowOn } from "./chain.ts";
import type { JobName } from "./jobs.ts";
import type { SideJob } from "./states.ts";

export type Command = Decision | Claim | Delay | Move | FollowOn | (Report & { job: JobName });

/** What a person can do. */
export type Decision = { by: string } & (
  | { type: "approve"; planHash: string; note?: string; settings?: SettingsPatch }
  | { type: "edit_plan"; planHash: string; text: string; hash: string }
  | { type: "revise"; note: string; planHash?: string; files?: AttachedFile[]; settings?: SettingsPatch }
  | {
      type: "reply";
      text?: string;
      parkId?: string;
      comments?: LineComment[];
      files?: AttachedFile[];
      settings?: SettingsPatch;
      takenIn?: TakenIn | null;
    }
  | { type: "say"; text: string }
  | { type: "pause" }
  | { type: "rewind"; commit: string; text?: string }
  | { type: "accept"; commit: string }
  | { type: "recheck" }
  | ({ type: "merge" } & MergeRequest)
  | { type: "take_in"; takenIn: TakenIn | null }
  | { type: "sign"; signed: Omit<Signed, "by"> }
  | ({ type: "open_pull_request" } & PullRequest)
  | { type: "take_over" }
  | { type: "cancel" }
);

/** A person's commits on the task's branch, as they were found while the task's commit was `from`. */
export type TakenIn = { from: string; change: Extract<Change, { type: "commits_taken_in" }> };

/** `limitedUntil` is set while the task's account is at a usage limit. */
export type Claim = { type: "claim"; job: JobName; worker: string; limitedUntil?: string };

/** A job is due, and cannot start yet. */
export type Delay = { type: "explain_delay"; job: JobName; for: "worker" | "turn" | "test_slot" };

export type Move = { type: "move"; from: string };

/** What a side job can come to. */
export type SideChange = Extract<
  Change,
  { type: `${SideJob}_finished` | "prepared" | "rebased" | "settings_adopted" | "commits_taken_in" }
>;

export type Audited = Omit<Extract<Change, { type: "audited" }>, "type">;

/** What a running job can say. */
export type Report = Progress | JobResult;

export type Progress =
  | { type: "start_agent"; agent: Task["agent"]; conversation: string; forkOf?: string }
  | { type: "mark_conversation"; point: string }
  | { type: "mark_read"; ids: number[] }
  | { type: "record_summary"; text: string }
  | { type: "name_conversation"; conversation: string }
  | { type: "report_cost"; conversationCostUsd: number }
  | { type: "report_tokens"; conversationTokens: number }
  | {
      type: "report_review_cost";
      costUsd: number | null;
      tokens: number;
      payer: { account: string; billing: Task["agent"]["billing"] };
    }
  | { type: "record_mutant"; mutant: Mutant }
  | { type: "record_denials"; denials: Denial[] }
  | { type: "record_snapshot"; commit: string; tree: string; isEmpty: boolean; message: string }
  | { type: "record_left_out"; leftOut: LeftOut[] };

/** Each of these ends the job. */
export type JobResult =
  | { type: "propose_plan"; text: string; hash: string }
  | { type: "answer"; text: string }
  | { type: "finish_attempt" }
  | { type: "refuse_message"; report: string }
  | { type: "report_pass"; run: TestRun; checks: CheckRun[]; audited: Audited; preview: Preview | null }
  | {
      type: "report_failure";
      run: TestRun;
      checks: CheckRun[];
      failure: Failure;
      setupProblem: string | null;
    }
  | { type: "finish_self_check"; findings?: Finding[]; preview: Preview | null }
  | { type: "finish_review"; comments: LineComment[]; problem: string | null }
  | { type: "deliver"; branch: string; commit: string }
  | { type: "wait_for_rate_limit"; until: string }
  | { type: "report_outage"; at: string; message: string; hadWorked?: boolean }
  | ({ type: "park" } & Parked)
  | { type: "record"; changes: SideChange[] }
  | { type: "fail"; cause: string }
  | { type: "release" }
  | { type: "lose"; isAgain: boolean };

/** A command that does not fit the task as it now stands. Nothing was changed. */
export class Refusal extends Error {}

/** The job was called off, or is now another worker's. */
export class StaleJob extends Refusal {}
