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
] as const;

/** The units of work. A step is one job, run by one worker under one lease. */
export const steps = ["plan", "implement", "verify", "self_check", "deliver"] as const;

export type State = (typeof taskStates)[number];
export type ParkReason = (typeof parkReasons)[number];
export type Step = (typeof steps)[number];

export const agentSteps: Step[] = ["plan", "implement", "self_check"];

export const stateDuring: Record<Step, State> = {
  plan: "planning",
  implement: "implementing",
  verify: "verifying",
  self_check: "verifying",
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
