import type { Counts } from "../../api/test-run.ts";

/** node:test reports a file that ran no tests of its own as one test, named by its path. */
export const WHOLE_FILE = "(file)";

/** Node 20 prints an absolute path. A relative one must look like a test's, since "app.js" is a fair title. */
export function isTestFile(name: string): boolean {
  if (!/\.[cm]?[jt]sx?$/.test(name)) return false;
  return name.startsWith("/") || (!name.includes(" ") && /test|spec/.test(name));
}

export type Totals = { counts: Counts; suites: number | undefined };

/** Reads the totals that node:test and tape print from line `start` on, as in "# tests 4". */
export function readTotals(lines: string[], start: number): Totals | null {
  const totals = new Map<string, number>();
  for (const line of lines.slice(start, start + 7)) {
    const [, key, count] = /^[#ℹ] ([a-z]+) +(\d+)$/.exec(line) ?? [];
    if (!key) break;
    totals.set(key, Number(count));
  }
  if (!totals.has("tests") || !totals.has("pass")) return null;
  const total = (key: string): number => totals.get(key) ?? 0;
  const failed = total("fail") + total("cancelled");
  const skipped = total("skipped") + total("skip") + total("todo");
  // tape's "pass" includes what it skipped.
  const passed = total("tests") - failed - skipped;
  return { counts: { passed, failed, skipped }, suites: totals.get("suites") };
}
