import type { AttachedFile, Conflict } from "../api/collaboration.ts";
import type { Failure } from "../api/events.ts";
import type { Task } from "../api/task.ts";
import type { Acceptance, Result } from "./results.ts";
import type { Step } from "./states.ts";

/** A task as clients see it, with what the state machine needs besides. */
export type TaskRecord = Task & { machine: Machine };

export type Machine = {
  /** The step that is running or comes next. While the task waits for a person, the one that ran last. */
  step: Step;
  /** Rises whenever a step has to be done afresh. */
  ticket: number;
  /** The ticket that a reply let past its account's usage limit. */
  wokenTicket?: number;
  isRunning: boolean;
  /** Who has the task's folders, and so takes its steps. */
  worker: string | null;
  /** How this step's last try was cut short, if it was. */
  interruption: "released" | "lost" | null;
  /** How many tries of this step in a row have found the model's provider down. */
  outages: number;
  /** Who has asked the running step to pause. */
  pausingFor: string | null;
  /** Its planner may run commands. */
  mayInvestigate: boolean;
  conversation: Conversation | null;
  /** What each conversation has cost, by its id. */
  conversationCosts: Record<string, number>;
  /** What the agent is to be told, oldest first: people's words, and why a turn was stopped. */
  notes: Note[];
  /** Those that a rewind went back past. */
  undoneNotes: Note[];
  /** By commit. */
  bookmarks: Record<string, Bookmark>;
  summary: string | null;
  /** The conflicts of its rebases. The last may be open. */
  resolutions: (Omit<Conflict, "resolvedIn"> & { resolvedIn: string | null })[];
  snapshot: { commit: string; tree: string; isEmpty: boolean } | null;
  /** Of the agent's next commit. Null is the base alone, until a person's commits are taken in. */
  parents: string[] | null;
  /** Every base that the task has had, oldest first. */
  bases: string[];
  /** Where the repository's part of the settings was last read. */
  settingsCommit: string;
  /** The last message that got past the commit-msg hook. */
  acceptedMessage: string | null;
  lastFailure: (Failure & { tree: string; isNew: boolean }) | null;
  /** What the task has used since a person last replied. */
  spent: {
    attempts: number;
    identicalFailures: number;
    raisedEffort: string | null;
    hasSeenLayout: boolean;
    refusedMessages: number;
  };
  /** Names the present try at a verdict. Each step before the review begins one. */
  round: number;
  /** The same for the baseline, which lasts until the base or its settings change. */
  baseRound: number;
  results: Result[];
  acceptances: Acceptance[];
  /** The attempt that the latest review saw. */
  reviewedAttempt: number;
  hasAnsweredReview: boolean;
  isPrepared: boolean;
  /** The task that it builds on is not done yet. */
  lacksBase: boolean;
  /** The files in which the last rebase left markers. */
  conflicts: string[];
  /** A person has been in the agent's folder since its last turn. */
  isTakenOver: boolean;
  /** The branch that was last pushed, which a later delivery may replace. */
  pushed: string | null;
  /** Each branch that was delivered to, with the commits that the task knows it to have held. */
  branches: Record<string, string[]>;
  /** What goes with `earlierDelivery`. */
  whenDone: Update | null;
  /** How often the task has gone back, to an earlier delivery or snapshot. */
  restores: number;
  /** The trees that have failed under the present settings, each with its failing tests. */
  failedTrees: Record<string, string[]>;
};

/** It is kept on that worker's disk, and cannot go on elsewhere. */
export type Conversation = {
  id: string;
  costUsd: number;
  tokens?: number;
  worker: string | null;
  /** Where its last turn ended, if the agent can go back to that. */
  point?: string;
  /** The next turn takes a copy that ends at `point`. */
  mustFork?: boolean;
};

/** What it takes to go back to a snapshot. */
export type Bookmark = {
  files: Update;
  conversation: Conversation | null;
  /** The key of the account whose folder has that conversation. */
  account: string;
  /** The `seq` of each note that the agent had. */
  notes: number[];
  seq: number;
};

export type Note = {
  kind:
    | "revision"
    | "approval"
    | "answer"
    | "asked"
    | "reply"
    | "said"
    | "comments"
    | "review"
    | "attached"
    | "stopped"
    | "findings"
    | "layout"
    | "rebased"
    | "taken_in"
    | "message"
    | "allowed";
  text: string;
  isNew: boolean;
  /** A turn has begun with it, though that may have ended before the model read it. */
  wasSent?: boolean;
  /** The ids of artifacts. */
  pictures?: string[];
  files?: AttachedFile[];
  /** Of the event that made it. `evolve` fills it in. */
  seq?: number;
};

/** What one event changes. */
export type Update = Partial<Task> & { machine?: Partial<Machine> };

export function applyUpdate(task: TaskRecord, update: Update): TaskRecord {
  return { ...task, ...update, machine: { ...task.machine, ...update.machine } };
}

export function presentTask({ machine: _machine, ...task }: TaskRecord): Task {
  return task;
}
