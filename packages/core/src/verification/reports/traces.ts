import type { Runner, TestReport } from "./report.ts";

/** A line by which each runner names a failure, far from its summary. */
const TRACES: [Runner, RegExp][] = [
  ["tap", /^not ok \d+ (?:- )?(?!.* # (?:TODO|SKIP))(.+)$/gim],
  ["tap", /^test at \S+\n✖ (.{1,1000}) \([\d.]+ms\)$/gm],
  ["vitest", /^ FAIL {2}(.+)$/gm],
  ["jest", /^FAIL (\S+)/gm],
  ["mocha", /^ {2}\d+\) (.+(?:\n {7}.+){0,30}):\n\n? {5,6}\w*Error\b/gm],
  ["bun", /^\(fail\) (.+?)(?: \[[\d.]+ms\])?$/gm],
  ["pytest", /^(?:FAILED|ERROR) ([^\s:]+\.py\S*)/gm],
  ["unittest", /^(?:FAIL|ERROR): (\w+ \([\w.]+\))/gm],
  ["go", /^(?:--- FAIL: |FAIL\t)(\S+)/gm],
  [
    "cargo",
    /^(?:test (?=\S+ \.\.\. FAILED$)|error: test failed, to rerun pass `)([^`\n]+?)(?: \.\.\. FAILED$|`)/gm,
  ],
  ["nextest", /^ +FAIL \[ *[\d.]+s\] (?:\([^)\n]{1,30}\) )?(.+)$/gm],
  ["rspec", /^rspec \S+ # (.+)$/gm],
  ["minitest", /^ *\d+\) (?:Failure|Error):\n([^#\n]+#test_[^\s:]+)/gm],
  ["php", /^\d+\) ([^\s:]+::\S+)/gm],
  ["maven", /^\[ERROR\] (\S+) .{0,100}<<< (?:FAILURE|ERROR)!$/gm],
  ["gradle", /^> Task (\S*[tT]est) FAILED$/gm],
];

/** Failures that no summary counted, as after `| tail`, or from `go test` without -v. A null runner is any. */
export function readTraces(output: string, runners: (Runner | null)[]): TestReport[] {
  const names = TRACES.filter(([runner]) => runners.includes(runner) || runners.includes(null)).flatMap(
    ([, trace]) => [...output.matchAll(trace)].map(([, name = ""]) => name.replace(/\n +/g, " > ")),
  );
  const counts = { passed: 0, failed: 0, skipped: 0 };
  return names.length > 0 ? [{ counts, failed: [], broken: names, ran: null }] : [];
}
