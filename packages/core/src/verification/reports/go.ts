import type { TestReport } from "./report.ts";
import { joinRuns } from "./tally.ts";

const PACKAGE = /^(ok {2}|FAIL)\t(\S+)(?:\t(?:\d+\.\d+s|\(cached\))| (\[(?:build|setup) failed\]))/;
// Not anchored at the start: a test that prints with no newline pushes its result along the line.
const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \(\d+\.\d+s\)$/;

/** Reads `go test -v`. Without -v, Go says nothing of the tests that passed, so counts are unknown. */
export function readGo(lines: string[]): TestReport | null {
  const runs: (TestReport | null)[] = [];
  let body: string[] = [];
  for (const line of lines) {
    const [, status, name, unbuilt] = PACKAGE.exec(line) ?? [];
    if (name === undefined) {
      body.push(line);
      continue;
    }
    const hasStarted = body.some(isStart);
    if (hasStarted) runs.push(readPackage(body, name, status === "FAIL"));
    else if (line.endsWith("[no tests to run]")) runs.push(withoutTests([]));
    else if (unbuilt || (status === "FAIL" && diedOnLoad(body))) runs.push(withoutTests([name]));
    else return null;
    body = [];
  }
  return body.some(isStart) ? null : joinRuns(runs);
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
    ran: named("PASS", "FAIL"),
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

function withoutTests(broken: string[]): TestReport {
  return { counts: { passed: 0, failed: 0, skipped: 0 }, failed: [], broken, ran: [] };
}
