import type { Run, TestReport } from "./report.ts";
import { checkNames, withoutTests } from "./tally.ts";

const START = /^running \d+ tests?$/;
const SUMMARY = /^test result: (?:ok|FAILED)\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored; /;
const RESULT = /^test (.+) \.\.\. (?:ok|FAILED)$/;
const UNBUILT = /^error: could not compile `([^`]+)`/;

/** Each test binary, and each crate's doc tests, is a run of its own. */
export function readCargo(lines: string[]): Run[] | null {
  const runs: Run[] = [];
  let body: string[] = [];
  let isOpen = false;
  for (const [index, line] of lines.entries()) {
    const summary = SUMMARY.exec(line);
    const crate = isOpen ? undefined : UNBUILT.exec(line)?.[1];
    if (START.test(line)) {
      if (isOpen) return null;
      [body, isOpen] = [[], true];
    } else if (summary) {
      runs.push({ ...readBinary(body, summary), line: index });
      [body, isOpen] = [[], false];
    } else if (crate) runs.push(withoutTests(index, [crate]));
    else body.push(line);
  }
  return isOpen ? null : runs.map(checkNames);
}

function readBinary(body: string[], [, passed, failed, skipped]: string[]): TestReport {
  // The last "failures:" heads a list of names, which -q and --nocapture print too.
  const list = body.lastIndexOf("failures:");
  const listed = list < 0 ? [] : body.slice(list + 1).filter((line) => line.startsWith("    "));
  return {
    counts: { passed: Number(passed), failed: Number(failed), skipped: Number(skipped) },
    failed: listed.map((line) => line.trim()),
    broken: [],
    ran: body.flatMap((line) => RESULT.exec(line)?.[1] ?? []).map(withoutPlace),
  };
}

/** A doc test is called "src/lib.rs - add (line 3)". */
function withoutPlace(name: string): string {
  const [, item] = /^\S+ - (\S+ )?\(line \d+\)/.exec(name) ?? [];
  if (/\(line \d+\)/.test(name)) return `${item ?? ""}(doc test)`;
  return name.replace(/ - should panic$/, "");
}
