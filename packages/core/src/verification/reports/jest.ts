import { indentOf, joinNames, Outline } from "./outline.ts";
import type { Run } from "./report.ts";
import { brokenFiles, countsInSummary, namesThatRan, type Result, withoutTests } from "./tally.ts";

const NO_TESTS = /^No tests found(?:, exiting with code| related to files changed)/;

/** jest names the tests that pass with --verbose, or when it runs a single file. */
export function readJest(lines: string[]): Run[] {
  const runs: Run[] = [];
  let results: Result[] = [];
  // Sets, because jest repeats its failures after a long run.
  let [failed, broken] = [new Set<string>(), new Set<string>()];
  let files = new Set<string>();
  let failingFile: string | null = null;
  let tree: Outline | null = null;
  for (const [index, line] of lines.entries()) {
    const [, verdict, file = ""] = /^ ?(PASS|FAIL) (.*)$/.exec(line) ?? [];
    if (verdict) {
      failingFile = verdict === "FAIL" ? file.replace(/ \(\d[^()]*\)$/, "").trim() : null;
      if (failingFile !== null) files.add(failingFile);
      tree = new Outline();
    } else if (line.startsWith("  ● ")) {
      tree = null;
      const title = line.slice(4).replaceAll(" › ", " > ");
      if (failingFile === null || title === "Console") continue;
      if (title === "Test suite failed to run") broken.add(joinNames(undefined, failingFile));
      else failed.add(joinNames(failingFile, title));
    } else if (/^Tests: +\d.* total$/.test(line) && lines[index - 1]?.startsWith("Test Suites: ")) {
      const counts = countsInSummary(line);
      runs.push({
        counts,
        failed: [...failed],
        broken: brokenFiles(broken, lines[index - 1] ?? "", counts),
        ran: namesThatRan(results, counts),
        hasGap: files.size < countsInSummary(lines[index - 1] ?? "").failed,
        line: index,
      });
      [results, failed, broken, files, failingFile, tree] = [[], new Set(), new Set(), new Set(), null, null];
    } else if (NO_TESTS.test(line)) runs.push(withoutTests(index));
    else if (tree && line.startsWith("  ")) readBranch(tree, line, results);
    else tree = null;
  }
  return runs;
}

function readBranch(tree: Outline, line: string, results: Result[]): void {
  const [, mark, title = ""] = /^ +([✓✕○✎]) (.*)$/.exec(line) ?? [];
  if (!mark) tree.open(indentOf(line), line.trim());
  if (mark !== "✓" && mark !== "✕") return;
  const name = tree.name(indentOf(line), title.replace(/ \([\d.]+ ?m?s\)$/, ""));
  results.push({ name, outcome: mark === "✓" ? "passed" : "failed" });
}
