import type { Change, Failure } from "../api/events.ts";
import type { Preview } from "../api/preview.ts";
import type { Parked, Task } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";
import type { SettingsPatch } from "../project/settings.ts";
import type { FollowOn } from "./chain.ts";
import type { Check } from "./checks.ts";

export type Command = Decision | Claim | Move | FollowOn | CheckResult | (Report & { token: number });

/** What a person can do. */
export type Decision = { by: string } & (
  | { type: "approve"; planHash: string; settings?: SettingsPatch }
  | { type: "revise"; note: string }
  | { type: "reply"; text?: string; settings?: SettingsPatch }
  | { type: "accept"; commit: string }
  | { type: "recheck" }
  | { type: "merge"; into?: string; allowSelfChecked?: boolean }
  | { type: "take_over" }
  | { type: "cancel" }
);

/** `limitedUntil` is set while the task's account is at a usage limit. */
export type Claim = { type: "claim"; ticket: number; worker: string; limitedUntil?: string };

export type Move = { type: "move"; from: string };

export type CheckResult = {
  type: "report_check";
  check: Check;
  /** Of the event that asked for it. */
  seq: number;
  result: Extract<Change, { type: `${Check}_finished` | "rebased" }>;
};

export type Audited = Omit<Extract<Change, { type: "audited" }>, "type">;

/** What the holder of a lease can say. */
export type Report = Progress | StepResult;

export type Progress =
  | { type: "start_agent"; agent: Task["agent"]; conversation: string }
  | { type: "name_conversation"; conversation: string }
  | { type: "report_cost"; conversationCostUsd: number }
  | { type: "record_snapshot"; commit: string; tree: string; isEmpty: boolean }
  | { type: "wait_for_slot" }
  | { type: "take_slot" };

/** Each of these ends the step. */
export type StepResult =
  | { type: "propose_plan"; text: string; hash: string }
  | { type: "finish_attempt" }
  | { type: "report_pass"; run: TestRun; audited: Audited; preview: Preview | null }
  | { type: "report_failure"; run: TestRun; failure: Failure; setupProblem: string | null }
  | { type: "finish_self_check"; preview: Preview | null }
  | { type: "deliver"; branch: string; commit: string }
  | { type: "wait_for_rate_limit"; until: string }
  | ({ type: "park" } & Parked)
  | { type: "release" }
  | { type: "lose" };

/** A command that does not fit the task as it now stands. Nothing was changed. */
export class Refusal extends Error {}
