import type { Run } from "./report.ts";
import { checkNames } from "./tally.ts";

const RSPEC_SUMMARY =
  /^(\d{1,9}) examples?, (\d{1,9}) failures?(?:, (\d{1,9}) pending)?(, \d+ errors? occurred outside of examples)?$/;
const MINITEST_SUMMARY =
  /^(\d{1,9}) (?:runs|tests), \d+ assertions, (\d{1,9}) failures, (\d{1,9}) errors, (\d{1,9}) skips$/;

/** rspec names its failures beneath the summary. They are kept without their line numbers, which an edit moves. */
export function readRspec(lines: string[]): Run[] {
  const runs: Run[] = [];
  let unloaded: string[] = [];
  for (const [index, line] of lines.entries()) {
    const file = /^An error occurred while loading (?:\.\/)?(.+)\.$/.exec(line)?.[1];
    if (file) unloaded.push(file);
    const [, path, title] = /^rspec '?(?:\.\/)?([^\s:[]+)[:[]\S+ # (.*)$/.exec(line) ?? [];
    if (path) runs.at(-1)?.failed.push(`${path} > ${title}`);
    const summary = RSPEC_SUMMARY.exec(line);
    // parallel_tests adds up its processes' summaries in one more, with no time above it.
    if (!summary || !lines[index - 1]?.startsWith("Finished in ")) continue;
    const [total = 0, failed = 0, skipped = 0] = summary.slice(1, 4).map((count) => Number(count ?? 0));
    const counts = { passed: total - failed - skipped, failed, skipped };
    const broken = summary[4] && unloaded.length === 0 ? ["outside of examples"] : unloaded;
    runs.push(checkNames({ counts, failed: [], broken: summary[4] ? broken : [], ran: [], line: index }));
    unloaded = [];
  }
  return runs;
}

/** Also `rails test`. Only under -v does minitest name the tests that pass. */
export function readMinitest(lines: string[]): Run[] {
  const runs: Run[] = [];
  let [failed, ran]: [string[], string[]] = [[], []];
  for (const [index, line] of lines.entries()) {
    const started = /^([^#]{1,300}#test_.{1,1000}?) = /.exec(line)?.[1];
    if (started && !line.endsWith(" s = S")) ran.push(started);
    if (/^(?: *\d+\) )?(?:Failure|Error):$/.test(lines[index - 1] ?? "") && line.includes("#"))
      failed.push(line.replace(/(?: \[[^[\]]{1,1000}\])?:$/, ""));
    const [total, failures = 0, errors = 0, skipped = 0] =
      MINITEST_SUMMARY.exec(line)?.slice(1).map(Number) ?? [];
    if (total === undefined) continue;
    const counts = { passed: total - failures - errors - skipped, failed: failures + errors, skipped };
    runs.push(checkNames({ counts, failed: counts.failed > 0 ? failed : [], broken: [], ran, line: index }));
    [failed, ran] = [[], []];
  }
  return runs;
}
