import type { TestRun } from "../api/test-run.ts";
import { formatDuration, formatSize } from "../project/units.ts";
import type { Limits, RunResult } from "./result.ts";

/** What a shell exits with when it cannot find or execute a program. */
const launchFailures = new Set([126, 127]);

/** The outcome of a shell command. Only one that ended by itself with 0 has passed. */
export function outcomeOf({ ending, exitCode }: RunResult): TestRun["outcome"] {
  if (ending !== "exited") return ending;
  if (exitCode === 0) return "passed";
  return exitCode !== null && launchFailures.has(exitCode) ? "not_started" : "failed";
}

/** How a run ended, as a sentence about `subject`: "The tests", "Setup". */
export function diagnose(subject: string, result: RunResult, limits: Limits): string {
  const duration = formatDuration(result.durationMs);
  const were = subject.endsWith("tests") ? "were" : "was";
  switch (outcomeOf(result)) {
    case "passed":
      return `${subject} exited 0 after ${duration}.`;
    case "failed":
      return `${subject} failed with exit code ${result.exitCode} after ${duration}.`;
    case "out_of_memory": {
      const peak = result.peakBytes === null ? "" : ` (peak ${formatSize(result.peakBytes)})`;
      return `${subject} exceeded the ${formatSize(limits.memoryBytes)} cap after ${duration} and ${were} stopped${peak}.`;
    }
    case "timed_out":
      return `${subject} did not finish within ${formatDuration(limits.timeoutMs)} and ${were} stopped.`;
    case "not_started":
      return `${subject} could not start: ${result.error ?? `a program is missing or not executable (exit code ${result.exitCode})`}.`;
    case "cancelled":
      return `${subject} ${were} cancelled.`;
  }
}

type Measured = Pick<TestRun, "outcome" | "peakBytes" | "durationMs">;

/** For a run that hit a limit: whether the base commit stays within it. */
export function compareWithBase(run: Measured, base: Measured): string | null {
  if (run.outcome !== "out_of_memory" && run.outcome !== "timed_out") return null;
  if (base.outcome === run.outcome) return "The base commit does the same, without this change.";
  if (base.outcome !== "passed" && base.outcome !== "failed") return null;
  if (run.outcome === "timed_out") return `The base commit finishes in ${formatDuration(base.durationMs)}.`;
  return `The base commit stays under it${base.peakBytes === null ? "" : `, at ${formatSize(base.peakBytes)}`}.`;
}
