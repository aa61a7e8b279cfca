import { isUtf8 } from "node:buffer";
import type { Mutant } from "@shonin/core/api/checks";
import type { Baseline } from "@shonin/core/api/evidence";
import type { TestRun } from "@shonin/core/api/test-run";
import { isAside } from "@shonin/core/project/detect";
import { limitsFor } from "@shonin/core/project/units";
import { stripColours } from "@shonin/core/text/clean";
import { cutMiddle } from "@shonin/core/text/cut";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import { hasFailed } from "@shonin/core/verification/reports/tally";
import { type ChangedSource, readChangedSource } from "../git/added-lines.ts";
import { gitLine } from "../git/run.ts";
import { commitEdit } from "../git/tree-edits.ts";
import { languageOf } from "../syntax/languages.ts";
import { type Edit, findEdits } from "../syntax/mutants.ts";
import { maxSourceBytes } from "../syntax/parse.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import { excuseKnownFailures, type Tested, testCommit } from "./tests.ts";

/** `tried` are those of an earlier run, which gave way to another job. */
export type MutationRequest = { verified: TestRun; baseline: Baseline | null; tried: Mutant[] };

type Candidate = Edit & { file: ChangedSource };

const limits = { mutants: 10, tries: 15, totalMs: 5 * 60_000, files: 50 };
const notHandWritten = /\.(min|d|pb|gen|generated|config)\.\w+$|_pb2\.py$|(^|\/)(dist|build|generated)\//;
const compilerError =
  /\berror(\[E\d+\]| TS\d+)|could not compile|\[build failed\]|COMPILATION ERROR|Compilation failed|SyntaxError|Parse error/;

/** Makes one small change at a time to the lines that a commit wrote, and sees whether its tests notice. */
export async function* tryMutants(
  sandbox: Sandbox,
  { verified, baseline, tried }: MutationRequest,
): AsyncGenerator<Mutant> {
  const all = [...tried];
  const candidates = spread(await findCandidates(sandbox, verified.commit)).slice(tried.length, limits.tries);
  // A mutant can loop for ever.
  const patienceMs = Math.min(
    limitsFor(sandbox.settings, "test").timeoutMs,
    3 * verified.durationMs + 30_000,
  );
  const settings = { ...sandbox.settings, testTimeout: `${Math.ceil(patienceMs / 1000)}s` };

  for (const candidate of candidates) {
    const spentMs = all.reduce((sum, { durationMs }) => sum + durationMs, 0);
    const counted = all.filter(({ outcome }) => outcome !== "not_built").length;
    if (counted >= limits.mutants || spentMs + verified.durationMs > limits.totalMs) return;
    const start = performance.now();
    const { commit, ...change } = await commitMutant(sandbox, verified.commit, candidate);
    const tested = await testCommit({ ...sandbox, settings, emit: async () => {} }, commit);
    const outcome = judgeMutant(excuseKnownFailures({ settings, baseline }, tested), verified);
    const mutant = { ...change, outcome, durationMs: Math.round(performance.now() - start) };
    all.push(mutant);
    yield mutant;
  }
}

async function findCandidates({ mirror, base, settings }: Sandbox, commit: string): Promise<Candidate[]> {
  const isWanted = (path: string): boolean =>
    languageOf(path) !== null && !isAside(path) && !notHandWritten.test(path);
  const bounds = { isWanted, maxBytes: maxSourceBytes, maxFiles: limits.files };
  const files = await readChangedSource(mirror.path, { base: base.commit, commit, settings }, bounds);
  const found: Candidate[][] = [];
  for (const file of files.filter(({ bytes }) => isUtf8(bytes)))
    found.push(
      ((await findEdits(file.path, file.bytes.toString(), file.added)) ?? []).map((edit) => ({
        ...edit,
        file,
      })),
    );
  return found.flat();
}

/** Every line gets a turn before any gets a second, and files take turns. The same commit gives the same order. */
function spread(candidates: Candidate[]): Candidate[] {
  const counts = new Map<string, number>();
  const turnIn = (key: string): number => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 0;
  return candidates
    .toSorted((a, b) => a.rank - b.rank)
    .map((each) => {
      const round = turnIn(`${each.file.path}:${each.line}`);
      return { each, round, place: turnIn(`${each.file.path} ${round}`) };
    })
    .sort((a, b) => a.round - b.round || a.place - b.place)
    .map(({ each }) => each);
}

async function commitMutant(
  { mirror, base, redactor }: Sandbox,
  from: string,
  { file, line, start, end, text }: Candidate,
): Promise<Omit<Mutant, "outcome" | "durationMs"> & { commit: string }> {
  const source = file.bytes.toString();
  const changed = source.slice(0, start) + text + source.slice(end);
  const oid = await gitLine({ gitDir: mirror.path }, ["hash-object", "-w", "--stdin"], changed);
  const origin = { from, parent: base.commit, message: "Change one line" };
  const lineOf = (whole: string): string =>
    cutMiddle(redactor.redact(whole.split("\n")[line - 1]?.trimEnd() ?? ""), 500);
  return {
    commit: await commitEdit(mirror.path, origin, { remove: [], write: [{ ...file.entry, oid }] }),
    ...{ path: file.path, line, original: lineOf(source), mutated: lineOf(changed) },
  };
}

/** A compiler or a linter inside the test command is no test. */
export function judgeMutant({ run, last, report }: Tested, verified: TestRun): Mutant["outcome"] {
  if (hasNoNewFailure(run)) return "survived";
  if (last.phase !== "test" || run.outcome === "not_started") return "not_built";
  if (run.outcome !== "failed" || (report?.counts.failed ?? 0) > (verified.counts?.failed ?? 0))
    return "noticed";
  const output = stripColours(last.output);
  if (compilerError.test(output)) return "not_built";
  if (verified.counts === null || (report && hasFailed(report))) return "noticed";
  // Tests that pass may log a stack trace too.
  const isCutShort = report === null || report.counts.passed < verified.counts.passed;
  return isCutShort && /^\s+at |^Traceback|panic/m.test(output) ? "noticed" : "not_built";
}
