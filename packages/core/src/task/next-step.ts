import type { TaskRecord } from "./record.ts";
import { isSettled, type Step } from "./states.ts";

export type NextStep = { step: Step; ticket: number; notBefore: string | null };

/** What should be in the queue for this task: nothing while a step runs, or while it waits for a person. */
export function nextStep({ state, waiting, machine }: TaskRecord): NextStep | null {
  if (isSettled(state) || machine.lease) return null;
  return { step: machine.step, ticket: machine.ticket, notBefore: waiting?.until ?? null };
}
