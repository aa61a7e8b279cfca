import type { Baseline, Proof, Recheck } from "../api/evidence.ts";
import type { TestRun } from "../api/test-run.ts";
import { parseSettingsFile } from "../project/settings-file.ts";
import { hasNoNewFailure } from "./known-failures.ts";
import { describeCounts } from "./verdict.ts";

const testingKeys = [
  "test",
  "setup",
  "build",
  "checks",
  "services",
  "protect",
  "knownFailures",
  "report",
  "baseline",
] as const;

/**
 * From a run of the commit's tests on the base's source. A build that fails there counts: types are tests too.
 * What fails in the `verified` run as well proves nothing. Nor does a pass that lacks some of the commit's
 * tests, as it does where they live in the source. `lacked` names those, where the reports do.
 */
export function concludeProof(
  status: Baseline["status"],
  run: TestRun | null,
  verified: TestRun,
  lacked: string[] = [],
): Proof {
  const unknown: Proof = { status: "unknown", failed: null };
  const ranFewer = run?.counts && verified.counts && run.counts.passed < verified.counts.passed;
  const passes: Proof = ranFewer || lacked.length > 0 ? unknown : { status: "passes_without", failed: 0 };
  if (status === "passing") return passes;
  if (status !== "failing") return unknown;
  const failed = Math.max(0, (run?.counts?.failed ?? 0) - (verified.counts?.failed ?? 0));
  const names = run?.failedTests ?? [];
  const failsAlike =
    failed === 0 && names.length > 0 && names.every((name) => verified.knownFailures?.includes(name));
  return failsAlike ? passes : { status: "fails_without", failed: failed || null };
}

export function concludeRecheck(verified: TestRun, again: TestRun): Pick<Recheck, "status" | "message"> {
  if (!hasNoNewFailure(again))
    return { status: "broken", message: `The receipt does not hold in a new folder. ${again.summary}` };
  const isPass = verified.outcome === "passed";
  const counts = describeCounts(again, isPass);
  if (verified.counts && (again.counts?.passed ?? 0) < verified.counts.passed) {
    const message = `The receipt does not hold: it has ${describeCounts(verified)}, and a new folder gave ${counts}.`;
    return { status: "broken", message };
  }
  const seen = isPass ? "the tests passed again" : "no other test failed";
  return { status: "holds", message: `The receipt holds: ${seen} in a new folder (${counts}).` };
}

/** The keys that decide how later tasks are tested, and that differ between two texts of shonin.toml. */
export function editedSettings(before: string, after: string): string[] {
  const [old, edited] = [before, after].map((text) => {
    const file = parseSettingsFile(text);
    return "error" in file ? {} : file.settings;
  });
  return testingKeys.filter((key) => JSON.stringify(old?.[key]) !== JSON.stringify(edited?.[key]));
}
