import type { Task, Verification } from "@shonin/core/api/task";
import { describeVerification } from "@shonin/core/verification/wording";
import { cyan, dim, green, yellow } from "../terminal/style.ts";

export function verdict(verification: Verification | null, form: "label" | "sentence"): string {
  const wording = describeVerification(verification);
  return (wording.tone === "verified" ? green : yellow)(`${wording.mark} ${wording[form]}`);
}

/** No run of a self-checked or unknown task is shown: its exit code would read as the verdict. */
export function showsTestRuns({ verification, settings }: Task): boolean {
  return verification ? verification.kind === "server" : settings.test !== false;
}

export function stateLabel({ state, parked, waiting, verification }: Task): string {
  if (state === "done") return `done, ${verdict(verification, "label")}`;
  if (state === "cancelled") return dim(state);
  if (state === "awaiting_approval") return yellow("awaiting approval");
  if (parked) return yellow(`needs you: ${parked.reason.replace("_", " ")}`);
  return cyan(waiting ? `${state}, waiting` : state);
}
