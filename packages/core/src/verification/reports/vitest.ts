import type { TestReport } from "./report.ts";
import { countsInSummary, namesThatRan, type Result, sumReports } from "./tally.ts";

/** vitest's default, verbose and dot reporters. Only verbose names the tests that pass. */
export function readVitest(lines: string[]): TestReport | null {
  const reports: TestReport[] = [];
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
      reports.push({ counts, failed: [...failed], broken: [...broken], ran: namesThatRan(results, counts) });
      [results, failed, broken, section] = [[], new Set(), new Set(), null];
    }
  }
  return sumReports(reports);
}

function withoutMeasures(title: string): string {
  return title
    .replace(/ \d+ MB heap used$/, "")
    .replace(/(?: \((?:retry|repeat) x\d+\)){1,2}$/, "")
    .replace(/ \d+ms$/, "");
}
