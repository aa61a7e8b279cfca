import { awaitsBaseline } from "./checks.ts";
import type { TaskRecord } from "./record.ts";
import { isSettled, type Step } from "./states.ts";

export type NextStep = { step: Step; ticket: number; notBefore: string | null };

/** What should be in the queue for this task: nothing while a step runs, or while it waits for a person or its baseline. */
export function nextStep(task: TaskRecord): NextStep | null {
  const { state, waiting, machine } = task;
  if (isSettled(state) || machine.lease || awaitsBaseline(task)) return null;
  return { step: machine.step, ticket: machine.ticket, notBefore: waiting?.until ?? null };
}
