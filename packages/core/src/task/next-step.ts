import type { Settings } from "../project/settings.ts";
import { awaitsTask } from "./chain.ts";
import { awaitsBaseline } from "./checks.ts";
import type { Machine, TaskRecord, Update } from "./record.ts";
import { isSettled, type Step, stateDuring } from "./states.ts";

export type NextStep = { step: Step; ticket: number; notBefore: string | null };

/** What should be in the queue for this task: nothing while a step runs, or while it waits for a person, its baseline or another task. */
export function nextStep(task: TaskRecord): NextStep | null {
  const { state, waiting, machine } = task;
  if (isSettled(state) || machine.lease || awaitsBaseline(task) || awaitsTask(task)) return null;
  return { step: machine.step, ticket: machine.ticket, notBefore: waiting?.until ?? null };
}

export function queue({ machine }: TaskRecord, step: Step, more: Partial<Machine> = {}): Update {
  return {
    state: stateDuring[step],
    parked: null,
    waiting: null,
    machine: { step, ticket: machine.ticket + 1, lease: null, interruption: null, ...more },
  };
}

export function checkingStep(settings: Settings): Step {
  return settings.test === false ? "self_check" : "verify";
}
