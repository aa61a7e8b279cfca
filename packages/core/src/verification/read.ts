import type { Verification } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";

/**
 * Reads a log's verdict on `commit`. It is `server` only if the same log holds the passing run;
 * a missing verdict, or one of a kind that this version does not know, is `unknown`.
 */
export function readVerification(claim: unknown, commit: string, runs: TestRun[]): Verification {
  const kind = typeof claim === "object" && claim !== null && "kind" in claim ? claim.kind : null;
  if (kind === "self") return { kind };
  const run = runs.at(-1);
  if (kind === "server" && run?.commit === commit && run.outcome === "passed" && run.exitCode === 0) {
    return { kind, command: run.command, exitCode: 0, commit };
  }
  return { kind: "unknown" };
}
