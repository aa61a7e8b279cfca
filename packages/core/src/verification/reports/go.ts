import type { Run, TestReport } from "./report.ts";
import { checkNames, withoutTests } from "./tally.ts";

const PACKAGE = /^(ok {2}|FAIL)\t(\S+)(?:\t(?:\d+\.\d+s|\(cached\))| (\[(?:build|setup) failed\]))/;
const NO_FILES = /^\? {3}\t\S+\t\[no test files\]$|^\t\S+\t\tcoverage: 0\.0% /;
// Not anchored at the start: a test that prints with no newline pushes its result along the line.
const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \(\d+\.\d+s\)$/;

/** Reads `go test -v`. Without -v, Go says nothing of the tests that passed, so counts are unknown. */
export function readGo(lines: string[]): Run[] | null {
  const runs: Run[] = [];
  let body: string[] = [];
  for (const [index, line] of lines.entries()) {
    const [, status, name, unbuilt] = PACKAGE.exec(line) ?? [];
    if (name === undefined) {
      if (NO_FILES.test(line)) runs.push(withoutTests(index));
      else body.push(line);
      continue;
    }
    const report = body.some(isStart) ? readPackage(body, name, status === "FAIL") : null;
    if (report) runs.push({ ...report, line: index });
    else if (body.some(isStart)) return null;
    else if (line.endsWith("[no tests to run]")) runs.push(withoutTests(index));
    else if (unbuilt || (status === "FAIL" && diedOnLoad(body))) runs.push(withoutTests(index, [name]));
    else return null;
    body = [];
  }
  return body.some(isStart) ? null : runs.map(checkNames);
}

/** The packages that a panic ended. One that a test only logs is followed by the package's own last word. */
export function findPanics(lines: string[]): string[] {
  const names: string[] = [];
  let isPanicking = false;
  for (const line of lines) {
    const [, status, name] = PACKAGE.exec(line) ?? [];
    if (name && status === "FAIL" && isPanicking) names.push(name);
    if (name || line === "FAIL") isPanicking = false;
    else isPanicking ||= line.startsWith("panic: ");
  }
  return names;
}

/** Undoes -v, whose passes would crowd an excerpt, and which prints a failure's messages above its name. */
export function asPlainGo(lines: string[]): string[] {
  const plain: string[][] = [];
  const logs = new Map<string, string[]>();
  let log: string[] | null = null;
  for (const line of lines) {
    const speaker = /^=== (?:RUN|PAUSE|CONT|NAME) +(\S*)$/.exec(line)?.[1];
    const [, outcome, name = ""] = RESULT.exec(line) ?? [];
    if (speaker !== undefined) {
      log = logs.get(speaker) ?? [];
      logs.set(speaker, log);
    } else if (outcome && logs.has(name)) {
      if (outcome === "FAIL") plain.push([line], logs.get(name) ?? []);
      logs.delete(name);
      log = null;
    } else if (log && line.startsWith("    ")) log.push(line);
    else plain.push([line]);
  }
  return [...plain, ...logs.values()].flat();
}

/** A test with subtests counts too, as it does for Go: it can fail by itself. */
function readPackage(body: string[], name: string, hasFailed: boolean): TestReport | null {
  const results = body.map((line) => RESULT.exec(line)).filter((match) => match !== null);
  if (results.length < body.filter(isStart).length) return null;
  const named = (...outcomes: string[]): string[] =>
    results.filter(([, outcome = ""]) => outcomes.includes(outcome)).map(([, , test = ""]) => test);
  const failed = named("FAIL");
  return {
    counts: { passed: named("PASS").length, failed: failed.length, skipped: named("SKIP").length },
    failed,
    broken: hasFailed && failed.length === 0 ? [name] : [],
    // A subtest may be named after an address, a time or a temporary folder.
    ran: named("PASS", "FAIL").map((test) => test.replace(/0x[0-9a-f]{6,}|\d{5,}/g, "#")),
  };
}

function isStart(line: string): boolean {
  return line.startsWith("=== RUN   ");
}

function diedOnLoad(body: string[]): boolean {
  return (
    body.some((line) => line.startsWith("panic: ")) && !body.some((line) => /^testing\.|--- FAIL/.test(line))
  );
}
