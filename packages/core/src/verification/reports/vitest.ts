import type { Run } from "./report.ts";
import {
  brokenFiles,
  countsInSummary,
  namesThatRan,
  type Result,
  unhandledErrors,
  withoutTests,
} from "./tally.ts";

/** vitest's default, verbose and dot reporters. Only verbose names the tests that pass. */
export function readVitest(lines: string[]): Run[] {
  const runs: Run[] = [];
  let results: Result[] = [];
  let [failed, broken] = [new Set<string>(), new Set<string>()];
  let section: Set<string> | null = null;
  for (const [index, line] of lines.entries()) {
    const heading = /^⎯+ Failed (Suites|Tests) \d/.exec(line);
    if (heading) section = heading[1] === "Suites" ? broken : failed;
    else if (line.startsWith(" FAIL  ")) {
      const name = line.slice(7).trim();
      section?.add(section === broken ? (name.split(" [ ", 1)[0] ?? name) : name);
    } else if (/^ [✓×] /.test(line) && line.includes(" > ")) {
      const name = withoutMeasures(line.slice(line.indexOf(" > ") + 3));
      results.push({ name, outcome: line[1] === "✓" ? "passed" : "failed" });
    } else if (/^ +Tests {2}(?:\d|no tests)/.test(line) && /^ +Test Files {2}/.test(lines[index - 1] ?? "")) {
      const counts = countsInSummary(line);
      runs.push({
        counts,
        failed: [...failed],
        broken: brokenFiles(broken, lines[index - 1] ?? "", counts),
        ran: namesThatRan(results, counts),
        line: index,
      });
      [results, failed, broken, section] = [[], new Set(), new Set(), null];
    } else if (/^ +Errors {2}\d+ error/.test(line)) {
      // It follows the summary, by one line more under --typecheck.
      const run = runs.at(-1);
      if (run && index - run.line <= 2) run.broken.push(...unhandledErrors(Number(/\d+/.exec(line)?.[0])));
    } else if (line.startsWith("No test files found")) {
      runs.push(withoutTests(index));
    }
  }
  return runs;
}

function withoutMeasures(title: string): string {
  return title
    .replace(/ \d+ MB heap used$/, "")
    .replace(/(?: \((?:retry|repeat) x\d+\)){1,2}$/, "")
    .replace(/ \d+ms$/, "");
}
