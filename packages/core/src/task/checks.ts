import type { Change, Stamp } from "../api/events.ts";
import type { Baseline } from "../api/evidence.ts";
import type { Parked } from "../api/task.ts";
import type { Settings } from "../project/settings.ts";
import { describeBaseline } from "../verification/verdict.ts";
import type { CheckResult } from "./commands.ts";
import type { TaskRecord } from "./record.ts";
import { isSettled } from "./states.ts";

/** Jobs that go on beside a task's steps. They hold no lease, so they can run while it waits or is done. */
export const checks = ["baseline", "proof", "recheck", "merge"] as const;

export type Check = (typeof checks)[number];

/** The event that asked for a check. A result names it, so that a late or second one changes nothing. */
export type Asked = Pick<Stamp, "seq" | "at">;

/** The settings that can change how the tests end on the base commit. */
export const baselineKeys = [
  "test",
  "setup",
  "build",
  "copy",
  "env",
  "memory",
  "testTimeout",
  "report",
  "baseline",
] as const;

export function nextChecks({ machine }: TaskRecord): { check: Check; asked: Asked }[] {
  return checks.flatMap((check) => {
    const asked = machine.checks[check];
    return asked ? [{ check, asked }] : [];
  });
}

export function askForBaseline(
  settings: Settings,
  by: Asked | null,
): { baseline: Baseline | null; asked: Asked | null } {
  if (by === null || settings.test === false || !settings.baseline) return { baseline: null, asked: null };
  return { baseline: { status: "pending", run: null, report: null }, asked: { seq: by.seq, at: by.at } };
}

export function awaitsBaseline({ state, baseline, machine }: TaskRecord): boolean {
  const needsIt = machine.step === "implement" || machine.step === "verify";
  return needsIt && baseline?.status === "pending" && !isSettled(state);
}

/** No implementing is paid for while the tests cannot run, unless a person has seen that and written to the agent. */
export function baselineObstacle({ baseline, machine }: TaskRecord): Parked | null {
  const isFirst = machine.step === "implement" && machine.snapshot === null;
  if (!isFirst || baseline?.status !== "unable" || machine.notes.some((note) => note.isNew)) return null;
  const cause = baseline.run
    ? `The tests are unable to run on the base commit. ${baseline.report}`
    : describeBaseline(baseline);
  const way = "If mending that is the task, say so in a reply, and the agent starts all the same.";
  return { reason: "setup", message: `${cause}\n\n${way}` };
}

export function decideCheck({ machine }: TaskRecord, { check, seq, result }: CheckResult): Change[] {
  return machine.checks[check]?.seq === seq ? [result] : [];
}
