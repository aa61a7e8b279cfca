import type { Run } from "./report.ts";

const FAILURE = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)/;
const VERDICT = /^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/;
const FIXTURE = /^(?:setUp|tearDown)(?:Class|Module)$/;

/** Python's own runner, which Django's is built on. */
export function readUnittest(lines: string[]): Run[] {
  const runs: Run[] = [];
  // Sets, because each failing subtest is listed, and counted, by itself.
  let [failed, broken, unloaded] = [new Set<string>(), new Set<string>(), 0];
  let repeats: string[] = [];
  for (const [index, line] of lines.entries()) {
    const [, name = "", place] = FAILURE.exec(line) ?? [];
    if (place?.startsWith("unittest.loader.")) {
      broken.add(name);
      unloaded += 1;
    } else if (place) {
      const names = FIXTURE.test(name) ? broken : failed;
      const id = place.endsWith(`.${name}`) ? place : `${place}.${name}`;
      if (names.has(id)) repeats.push(id);
      names.add(id);
    }

    const total = /^Ran (\d{1,9}) tests? in [\d.]+s$/.exec(line)?.[1];
    const verdict = lines[index + 2] ?? "";
    if (total === undefined || !VERDICT.test(verdict)) continue;
    const count = (word: string): number =>
      Number(new RegExp(`(?:\\(|, )${word}=(\\d{1,9})`).exec(verdict)?.[1] ?? 0);
    if (!verdict.startsWith("FAILED")) [failed, broken, repeats, unloaded] = [new Set(), new Set(), [], 0];
    const failures =
      failed.size + broken.size > 0
        ? failed.size
        : count("failures") + count("errors") + count("unexpected successes");
    const skipped = count("skipped") + count("expected failures");
    const passed = Math.max(0, Number(total) - failures - skipped - unloaded);
    const ran = passed + failures === 0 ? [] : null;
    runs.push({
      counts: { passed, failed: failures, skipped },
      failed: [...failed],
      broken: [...broken],
      ran,
      repeats,
      line: index,
    });
    [failed, broken, repeats, unloaded] = [new Set(), new Set(), [], 0];
  }
  return runs;
}
