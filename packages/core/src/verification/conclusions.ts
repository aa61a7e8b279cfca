import type { Baseline, Proof, Recheck } from "../api/evidence.ts";
import type { TestRun } from "../api/test-run.ts";
import { parseSettingsFile } from "../project/settings-file.ts";
import { describeCounts } from "./verdict.ts";

const testingKeys = ["test", "setup", "build", "protect", "report", "baseline"] as const;

/** From a run of the commit's tests on the base's source. A build that fails there counts: types are tests too. */
export function concludeProof(status: Baseline["status"], run: TestRun | null): Proof {
  if (status === "passing") return { status: "passes_without", failed: 0 };
  if (status === "failing") return { status: "fails_without", failed: run?.counts?.failed || null };
  return { status: "unknown", failed: null };
}

export function concludeRecheck(verified: TestRun, again: TestRun): Pick<Recheck, "status" | "message"> {
  if (again.outcome !== "passed")
    return { status: "broken", message: `The receipt does not hold in a new folder. ${again.summary}` };
  const counts = describeCounts(again.counts);
  if (verified.counts && (again.counts?.passed ?? 0) < verified.counts.passed) {
    const message = `The receipt does not hold: it has ${describeCounts(verified.counts)}, and a new folder gave ${counts}.`;
    return { status: "broken", message };
  }
  return {
    status: "holds",
    message: `The receipt holds: the tests passed again in a new folder (${counts}).`,
  };
}

/** The keys that decide how later tasks are tested, and that differ between two texts of shonin.toml. */
export function editedSettings(before: string, after: string): string[] {
  const [old, edited] = [before, after].map((text) => {
    const file = parseSettingsFile(text);
    return "error" in file ? {} : file.settings;
  });
  return testingKeys.filter((key) => JSON.stringify(old?.[key]) !== JSON.stringify(edited?.[key]));
}
