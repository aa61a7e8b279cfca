export const taskStates = [
  "queued",
  "planning",
  "awaiting_approval",
  "implementing",
  "verifying",
  "needs_human",
  "done",
  "cancelled",
] as const;

export const parkReasons = [
  "question",
  "blocked",
  "stalled",
  "budget",
  "no_change",
  "setup",
  "agent_error",
  "evidence",
  "delivery",
  "interrupted",
  "paused",
] as const;

/** The jobs that move a task from state to state. It has one at a time. */
export const steps = ["plan", "answer", "implement", "verify", "self_check", "review", "deliver"] as const;

/** The jobs that run beside a task's steps, while it waits for a person, or once it is done. */
export const sideJobs = ["prepare", "baseline", "proof", "mutation", "recheck", "merge"] as const;

export type State = (typeof taskStates)[number];
export type ParkReason = (typeof parkReasons)[number];
export type Step = (typeof steps)[number];
export type SideJob = (typeof sideJobs)[number];
export type JobKind = Step | SideJob;

export const agentSteps: Step[] = ["plan", "answer", "implement", "self_check"];

export const stateDuring: Record<Step, State> = {
  plan: "planning",
  answer: "planning",
  implement: "implementing",
  verify: "verifying",
  self_check: "verifying",
  review: "verifying",
  deliver: "verifying",
};

export function isFinished(state: State): boolean {
  return state === "done" || state === "cancelled";
}

export function needsPerson(state: State): boolean {
  return state === "awaiting_approval" || state === "needs_human";
}

/** Nothing more happens until a person acts. */
export function isSettled(state: State): boolean {
  return isFinished(state) || needsPerson(state);
}
