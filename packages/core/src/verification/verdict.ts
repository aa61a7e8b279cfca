import type { AuditRun, Baseline, Finding, Proof } from "../api/evidence.ts";
import type { Preview } from "../api/preview.ts";
import type { Task } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";
import { describeReview } from "../task/review.ts";
import { plural } from "../text/plural.ts";
import { hasNoNewFailure } from "./known-failures.ts";
import { describeMutation } from "./mutation.ts";
import { checksOn, remarksOnChecks } from "./named-checks.ts";
import { verdictRun } from "./read.ts";
import { describeVerification, type Wording } from "./wording.ts";

/** A `caution` lessens the verdict, so no surface may leave one out. */
export type Remark = { tone: "fact" | "caution"; text: string };

export type Verdict = Wording & { notes: Remark[] };

export type Judged = Pick<
  Task,
  | "verification"
  | "findings"
  | "audit"
  | "proof"
  | "recheck"
  | "testRuns"
  | "preview"
  | "conflicts"
  | "checks"
  | "mutation"
  | "review"
>;

const mostNames = 5;

const findingTitles: Record<string, string> = {
  tests_weakened: "Existing tests were changed",
  fitted_to_tests: "The source is fitted to the tests",
  checks_weakened: "Checks were weakened",
  tests_vanished: "Tests no longer run",
  no_tests_ran: "No test ran",
  files_left_out: "Files were left out",
  secret_in_change: "A secret is in the change",
  could_not_run: "A check could not run",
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
  without_suspects: "Without the suspect lines",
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
  const reviewed = task.verification && describeReview(task.review);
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
      ...task.conflicts.map(describeConflict).map(caution),
      ...evidenceNotes(task),
      ...replacedCommands(task),
      ...(reviewed ? [reviewed] : []),
      ...(task.verification && task.preview ? [describePreview(task.preview)] : []),
      ...remaining,
    ],
  };
}

export function describeConflict({ paths, onto, resolvedIn }: Task["conflicts"][number]): string {
  return `Conflicts with ${onto} were resolved in ${resolvedIn.slice(0, 7)}: ${listSome(paths)}.`;
}

export function findingTitle({ kind }: Pick<Finding, "kind">): string {
  return findingTitles[kind] ?? kind;
}

/** The word "passed" is kept for a run that did, and `maySayPassed` keeps it from standing beside a weaker verdict. */
export function describeCounts({ counts, outcome }: TestRun, maySayPassed: boolean = true): string {
  if (!counts) return "counts unknown";
  const { passed, failed, skipped } = counts;
  const ran =
    failed > 0
      ? `${failed} of ${passed + failed} failed`
      : `${passed} ${outcome === "passed" && maySayPassed ? "passed" : "ran"}`;
  return skipped > 0 ? `${ran}, ${skipped} skipped` : ran;
}

export function summariseRun(run: TestRun): string {
  return `${run.summary} (${describeCounts(run)}${run.knownFailures ? ", all known" : ""})`;
}

export function describeOutcome({ outcome, knownFailures }: TestRun, maySayPassed: boolean): string {
  if (knownFailures) return "known failures only";
  return outcome === "passed" && !maySayPassed ? "no failure" : outcome.replaceAll("_", " ");
}

/** For the gate. The names of the failing tests are in `run.failedTests`. */
export function describeBaseline({ status, run, report }: Baseline): string {
  const counts = run ? describeCounts(run) : "counts unknown";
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

export function describePreview({ problem, baseProblem, shots, findings }: Preview): Remark {
  if (problem !== null) return caution(`Nothing was looked at. ${problem.split("\n")[0]}`);
  const looked = `The server looked at ${plural(shots.length, "screenshot")}`;
  const kind = baseProblem === null ? "new layout finding" : "layout finding";
  const base = baseProblem === null ? "" : " There are no pictures of the base to compare.";
  if (findings.length === 0) return fact(`${looked}, with no ${kind}.${base}`);
  return caution(`${looked}, with ${plural(findings.length, kind)}.${base}`);
}

function evidenceNotes(task: Judged): Remark[] {
  const { audit, proof, recheck } = task;
  const run = verdictRun(task);
  if (!run) return [];
  const isPass = run.outcome === "passed";
  const edited = audit?.editedSettings.join(", ");
  const suppressed = (audit?.suppressions ?? []).map(({ path, line, text }) => `${path}:${line} (${text})`);
  const notes = [
    fact(`Tests: ${describeCounts(run)}.`),
    ...remarksOnChecks(checksOn(task.checks, run.commit), isPass),
    run.knownFailures && caution(`Still failing: ${listSome(run.knownFailures)}.`),
    run.unreached?.length &&
      caution(`Those failures ended the run, so it never reached: ${run.unreached.join("; ")}.`),
    proof && describeProof(proof, isPass),
    describeMutation(task.mutation),
    suppressed.length > 0 && caution(`New comments silence a check: ${listSome(suppressed)}.`),
    audit?.unparsed?.length &&
      caution(`Not checked for code that is fitted to the tests: ${listSome(audit.unparsed)}.`),
    audit?.testEdits === "harmless" &&
      fact(
        `The ${isPass ? "pass" : "result"} does not rest on the edits to tests: the base's own tests hold too.`,
      ),
    audit?.holdout === "passed" && fact(`The held-out check ${isPass ? "passed" : "found nothing"}.`),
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

/** A command whose last run failed was not satisfied, but replaced. */
function replacedCommands({ verification, testRuns }: Judged): Remark[] {
  if (verification === null || verification.kind === "unknown") return [];
  const final = "command" in verification ? verification.command : null;
  const lastRuns = new Map(testRuns.map((run) => [run.command, run]));
  const fate = final === null ? "The tests were then turned off." : "The test command was then changed.";
  return [...lastRuns.values()]
    .filter((run) => run.command !== final && !hasNoNewFailure(run))
    .map((run) =>
      caution(`\`${run.command}\` failed on ${run.commit.slice(0, 7)} (${describeCounts(run)}). ${fate}`),
    );
}

function listSome(names: string[]): string {
  const more = names.length - mostNames;
  return names.slice(0, mostNames).join("; ") + (more > 0 ? `; and ${more} more` : "");
}

function describeProof({ status, failed }: Proof, isPass: boolean): Remark {
  switch (status) {
    case "pending":
      return fact("Whether the tests fail without this change is not known yet.");
    case "fails_without":
      if (failed === null) return fact("The tests fail without this change.");
      return fact(`${plural(failed, "test")} ${failed === 1 ? "fails" : "fail"} without this change.`);
    case "passes_without":
      return caution(
        `The tests ${isPass ? "pass" : "end the same"} without this change${isPass ? " too" : ""}, so they may not cover it.`,
      );
    case "unknown":
      return fact("Whether the tests fail without this change could not be found out.");
  }
}

function fact(text: string): Remark {
  return { tone: "fact", text };
}

function caution(text: string): Remark {
  return { tone: "caution", text };
}
