import type { AuditRun, Baseline, Finding, Proof } from "../api/evidence.ts";
import type { Preview } from "../api/preview.ts";
import type { Task } from "../api/task.ts";
import type { Counts } from "../api/test-run.ts";
import { plural } from "../text/plural.ts";
import { describeVerification, type Wording } from "./wording.ts";

/** A `caution` lessens the verdict, so no surface may leave one out. */
export type Note = { tone: "fact" | "caution"; text: string };

export type Verdict = Wording & { notes: Note[] };

export type Judged = Pick<
  Task,
  "verification" | "findings" | "audit" | "proof" | "recheck" | "testRuns" | "preview"
>;

const findingTitles: Record<string, string> = {
  tests_weakened: "Existing tests were changed",
  tests_vanished: "Tests no longer run",
  holdout_failed: "The held-out check failed",
  flaky: "The tests are flaky",
  hidden_but_visible: "A hidden element shows",
  collapsed_text: "Text has collapsed",
  missing_image: "An image is missing",
  overflow: "Content overflows",
  blank_page: "A page is blank",
  page_error: "A page has an error",
  not_looked_at: "Nothing was looked at",
};

export const runPurposes: Record<AuditRun["purpose"], string> = {
  base_tests: "With the base's tests",
  holdout: "Held-out check",
  proof: "Without the change",
  recheck: "Recheck",
};

/** A task's verdict, with everything that the server saw around it. */
export function describeVerdict(task: Judged): Verdict {
  const wording = describeVerification(task.verification);
  const accepted = task.findings.flatMap(({ kind, accepted }) =>
    accepted ? [caution(`${findingTitle({ kind })} (${kind}); ${accepted.by} accepted that.`)] : [],
  );
  const open = task.findings.filter(({ accepted }) => !accepted);
  const remaining = task.verification ? open.map(({ message }) => caution(message)) : [];
  const remarks = [
    remaining.length > 0 && plural(remaining.length, "layout finding"),
    task.verification && task.preview?.problem && "not looked at",
    accepted.length > 0 && `${plural(accepted.length, "finding")} accepted`,
    task.recheck?.status === "broken" && "recheck failed",
  ];
  return {
    ...wording,
    label: [wording.label, ...remarks].filter(Boolean).join(", "),
    notes: [
      ...accepted,
      ...(wording.tone === "verified" ? evidenceNotes(task) : []),
      ...(task.verification && task.preview ? [describePreview(task.preview)] : []),
      ...remaining,
    ],
  };
}

export function findingTitle({ kind }: Pick<Finding, "kind">): string {
  return findingTitles[kind] ?? kind;
}

export function describeCounts(counts: Counts | null): string {
  if (!counts) return "counts unknown";
  const { passed, failed, skipped } = counts;
  return [`${passed} passed`, failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`]
    .filter(Boolean)
    .join(", ");
}

/** For the gate. The names of the failing tests are in `run.failedTests`. */
export function describeBaseline({ status, run, report }: Baseline): string {
  const counts = describeCounts(run?.counts ?? null);
  switch (status) {
    case "pending":
      return "The tests are still running on the base commit.";
    case "passing":
      return `The tests pass on the base commit (${counts}).`;
    case "failing":
      return `The tests already fail on the base commit (${counts}).`;
    case "unable":
      return `The tests are unable to run on the base commit. ${run?.summary ?? report}`;
  }
}

export function describePreview({ problem, baseProblem, shots, findings }: Preview): Note {
  if (problem !== null) return caution(`Nothing was looked at. ${problem.split("\n")[0]}`);
  const looked = `The server looked at ${plural(shots.length, "screenshot")}`;
  const kind = baseProblem === null ? "new layout finding" : "layout finding";
  const base = baseProblem === null ? "" : " There are no pictures of the base to compare.";
  if (findings.length === 0) return fact(`${looked}, with no ${kind}.${base}`);
  return caution(`${looked}, with ${plural(findings.length, kind)}.${base}`);
}

function evidenceNotes({ audit, proof, recheck, testRuns }: Judged): Note[] {
  const edited = audit?.editedSettings.join(", ");
  const notes = [
    fact(`Tests: ${describeCounts(testRuns.at(-1)?.counts ?? null)}.`),
    proof && describeProof(proof),
    audit?.testEdits === "harmless" &&
      fact("The pass does not rest on the edits to tests: the base's own tests hold too."),
    audit?.holdout === "passed" && fact("The held-out check passed."),
    !audit?.comparedWithBaseline &&
      caution("Whether tests vanished was not checked: there is no baseline report."),
    edited &&
      caution(
        `The commit changes ${edited} in shonin.toml. That had no effect here, and will on later tasks.`,
      ),
    recheck && (recheck.status === "broken" ? caution : fact)(recheck.message),
  ];
  return notes.filter((note) => typeof note === "object" && note !== null);
}

function describeProof({ status, failed }: Proof): Note {
  switch (status) {
    case "pending":
      return fact("Whether the tests fail without this change is not known yet.");
    case "fails_without":
      if (failed === null) return fact("The tests fail without this change.");
      return fact(`${plural(failed, "test")} ${failed === 1 ? "fails" : "fail"} without this change.`);
    case "passes_without":
      return caution("The tests pass without this change too, so they may not cover it.");
    case "unknown":
      return fact("Whether the tests fail without this change could not be found out.");
  }
}

function fact(text: string): Note {
  return { tone: "fact", text };
}

function caution(text: string): Note {
  return { tone: "caution", text };
}
