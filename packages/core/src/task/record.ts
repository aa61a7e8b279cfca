import type { Failure } from "../api/events.ts";
import type { Task, Verification } from "../api/task.ts";
import type { Asked, Check } from "./checks.ts";
import type { Step } from "./states.ts";

/** A task as clients see it, with what the state machine needs besides. */
export type TaskRecord = Task & { machine: Machine };

export type Machine = {
  /** The step that is running or comes next. While the task waits for a person, the one that ran last. */
  step: Step;
  /** Rises whenever a step has to be queued, so that each gets a job id of its own. */
  ticket: number;
  /** The ticket that a reply let past its account's usage limit. */
  wokenTicket?: number;
  /** The token is the ticket that was claimed. Every write of the step carries it. */
  lease: { token: number; worker: string } | null;
  /** Who has the task's folders, and so takes its steps. */
  worker: string | null;
  /** How this step's last try was cut short, if it was. */
  interruption: "released" | "lost" | null;
  /** It is kept on that worker's disk, and cannot go on elsewhere. */
  conversation: { id: string; costUsd: number; worker: string | null } | null;
  /** What the agent is to be told, oldest first: people's words, and why a turn was stopped. */
  notes: Note[];
  snapshot: { commit: string; tree: string; isEmpty: boolean } | null;
  lastFailure: (Failure & { tree: string; isNew: boolean }) | null;
  /** What the task has used since a person last replied. */
  spent: { attempts: number; identicalFailures: number; raisedEffort: string | null; hasSeenLayout: boolean };
  /** The verdict on the snapshot. It becomes public once that commit is delivered. */
  checked: Verification | null;
  /** The task that it builds on is not done yet. */
  lacksBase: boolean;
  /** The files in which the last rebase left markers. */
  conflicts: string[];
  /** A person has been in the agent's folder since its last turn. */
  isTakenOver: boolean;
  /** The last recheck of this commit that could be run was `broken`. Asking for another does not undo that. */
  hasFailedRecheck: boolean;
  /** What was last pushed, which a later delivery may replace. */
  pushed: { branch: string; commit: string } | null;
  /** The trees that have failed under the present settings, each with its failing tests. */
  failedTrees: Record<string, string[]>;
  checks: Record<Check, Asked | null>;
};

export type Note = {
  kind: "revision" | "reply" | "stopped" | "findings" | "layout" | "rebased";
  text: string;
  isNew: boolean;
  /** The ids of artifacts. */
  pictures?: string[];
};

/** What one event changes. */
export type Update = Partial<Task> & { machine?: Partial<Machine> };

export function presentTask({ machine: _machine, ...task }: TaskRecord): Task {
  return task;
}
