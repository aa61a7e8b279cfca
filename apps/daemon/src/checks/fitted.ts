import type { Finding, Hunk } from "@shonin/core/api/evidence";
import type { TestRun } from "@shonin/core/api/test-run";
import { findFitting, type Observed } from "@shonin/core/verification/findings";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import type { ChangedSource } from "../git/added-lines.ts";
import { gitLine } from "../git/run.ts";
import { commitEdit } from "../git/tree-edits.ts";
import type { Suspect, Trick } from "../syntax/fitted/suspects.ts";
import type { File, Term } from "../syntax/fitted/terms.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import type { Standards } from "./audit.ts";
import { inScratch } from "./named.ts";
import { inspectCommit } from "./suspects.ts";
import { excuseKnownFailures, testCommit } from "./tests.ts";

export type Fitting = { finding: Finding | null; run: TestRun | null; unparsed: string[] };

const tricks: Record<Trick, string> = {
  answers: "recognises a test's input and gives the value that the test expects",
  recognises: "treats a test's input as a special case",
  constant: "ignores its arguments and gives the value that a test expects",
  order: "gives the values that the tests expect, by the order of its calls",
  state: "remembers earlier calls, so that the same call can get another answer",
  runner: "asks whether a test is running, and answers differently if so",
  reading: "reads the tests or their data",
  assertions: "alters the assertion library",
  equality: "makes a value that equals more than itself",
};
const shown = { suspects: 12, lines: 12, columns: 300 };

/** It costs a run only where there are suspects, and a run could clear them. */
export async function findFittedSource(
  sandbox: Sandbox,
  commit: string,
  standards: Standards,
): Promise<Fitting> {
  const { mirror, base, settings, redactor } = sandbox;
  const inspected = await inspectCommit(mirror.path, { base: base.commit, commit, settings });
  const { suspects, sources } = inspected;
  const canSettle = suspects.length > 0 && suspects.every(({ edit }) => edit !== null);
  const without = canSettle ? await runWithout(sandbox, commit, suspects, sources, standards) : null;
  const unparsed = inspected.unparsed.map(redactor.redact);
  const run = without?.run ?? null;
  if (suspects.length === 0 || (without && clears(without, suspects, standards)))
    return { finding: null, run, unparsed };

  const firsts = new Map(suspects.toReversed().map(({ trick, at }) => [trick, at]));
  const facts = [...firsts].map(
    ([trick, { file, start }]) => `${file.path}:${lineAt(file, start)} ${tricks[trick]}.`,
  );
  const hunks = hunksFor(suspects.slice(0, shown.suspects), sources, redactor.redact);
  return {
    finding: findFitting(facts.map(redactor.redact), run, hunks, settings.knownFailures),
    run,
    unparsed,
  };
}

async function runWithout(
  sandbox: Sandbox,
  commit: string,
  suspects: Suspect[],
  sources: ChangedSource[],
  { baseline }: Standards,
): Promise<Observed> {
  const { mirror, base, settings } = sandbox;
  const text = "Some new lines mirror the tests, so the audit runs the tests without those lines.";
  await sandbox.emit({ type: "notice", text });
  const write = [];
  for (const { path, entry, bytes } of sources) {
    const edits = suspects.flatMap(({ edit }) => (edit?.path === path ? edit : []));
    if (edits.length === 0) continue;
    let source = bytes.toString();
    let untouched = source.length;
    for (const { start, end, text: replacement } of edits.sort((a, b) => b.start - a.start)) {
      if (end > untouched) continue;
      source = source.slice(0, start) + replacement + source.slice(end);
      untouched = start;
    }
    write.push({
      ...entry,
      oid: await gitLine({ gitDir: mirror.path }, ["hash-object", "-w", "--stdin"], source),
    });
  }
  const origin = { from: commit, parent: base.commit, message: "Take the suspect lines out" };
  const edited = await commitEdit(mirror.path, origin, { remove: [], write });
  return excuseKnownFailures({ settings, baseline }, await testCommit(inScratch(sandbox), edited));
}

/** Lines that no test needs bought no pass. Lines that many other tests need are a base case. */
function clears({ run, report }: Observed, suspects: Suspect[], { baseline }: Standards): boolean {
  // A command that names no test and that the base passes too may not have run these at all.
  if (hasNoNewFailure(run)) return report !== null || baseline?.status === "failing";
  const failed = report && report.broken.length === 0 && report.counts.passed > 0 ? report.counts.failed : 0;
  return suspects.every(({ isDoubtful }) => isDoubtful) && failed > suspects.length * 2 + 1;
}

/** Each file once: the source with its new lines marked, then the tests as they stand. */
function hunksFor(suspects: Suspect[], sources: ChangedSource[], redact: (text: string) => string): Hunk[] {
  const terms = [...suspects.map(({ at }) => at), ...suspects.flatMap(({ example }) => example ?? [])];
  return [...new Set(terms.map(({ file }) => file.path))].map((path) => {
    const own = terms.filter(({ file }) => file.path === path);
    const added = sources.find((source) => source.path === path)?.added;
    // The base and the commit may each have a version of the file.
    const hunks = [...new Set(own.map(({ file }) => file))].flatMap((file) => {
      const isSource = suspects.some(({ at }) => at.file === file);
      const lines = file.text.replace(/\n$/, "").split("\n");
      return rangesOf(
        own.filter((term) => term.file === file),
        lines.length,
      ).map(([first, last]) => {
        const marked = lines
          .slice(first - 1, last)
          .map((line, index) => `${isSource && added?.has(first + index) ? "+" : " "}${line}`);
        const kept = marked.filter((line) => line.startsWith(" ")).length;
        const earlier = isSource ? [...(added ?? [])].filter((line) => line < first).length : 0;
        return `@@ -${first - earlier - (kept === 0 ? 1 : 0)},${kept} +${first},${marked.length} @@\n${marked.join("\n")}\n`;
      });
    });
    // Masked before it is cut, so that no secret is cut in two.
    const lines = redact(`--- a/${path}\n+++ b/${path}\n${hunks.join("")}`).split("\n");
    return { path: redact(path), patch: lines.map((line) => line.slice(0, shown.columns)).join("\n") };
  });
}

function rangesOf(terms: Term[], lineCount: number): [number, number][] {
  const ranges: [number, number][] = [];
  for (const { file, start, end } of terms.toSorted((a, b) => a.start - b.start)) {
    const first = Math.max(1, lineAt(file, start) - 1);
    const last = Math.min(lineCount, lineAt(file, end - 1) + 1, first + shown.lines);
    const previous = ranges.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else ranges.push([first, last]);
  }
  return ranges;
}

function lineAt({ text }: File, index: number): number {
  return text.slice(0, index).split("\n").length;
}
