import { NEXTEST_START, NEXTEST_SUMMARY } from "./nextest.ts";

/** The first line that a tool prints for a package, with the prefix that its other lines carry: pnpm, Turborepo, Bun. */
const PACKAGE_HEADERS = [
  /^(\S+ [\w:.-]+)\$ /,
  /^([^\s:]+:[\w:.-]+): cache (?:miss|hit|bypass)/,
  /^(\S+ [\w:.-]+): (?:Exited|Signaled) with code \w+$/,
];

/** The first and last lines of a run, for the runners that print both. */
const BRACKETS: [start: RegExp, end: RegExp][] = [
  [/^TAP version \d+$/, /^# (?:duration_ms [\d.]+|ok|fail {2}\d+)$/],
  [/^ RUN {2}v\d/, /^ {3}Duration {2}\d|^No test files found/],
  [/^bun test v\d/, /^Ran \d+ tests? across \d+ files?\./],
  [/^=+ test session starts =+$/, /^=+ (?:\d+ [a-z]|no tests ran).{0,300} in \d+\.\d\d.{0,30} =+$/],
  [/^running \d+ tests?$/, /^test result: /],
  [NEXTEST_START, NEXTEST_SUMMARY],
];
/** mocha, jest and unittest print no first line. Without its summary, such a run is not read. */
const BARE_SUMMARY = /^(?: {2}\d+ passing \(|Tests: +\d|Ran \d+ tests? in )/;
/** A runner's first line may follow its parent's progress, which has no newline yet. */
const AFTER_PROGRESS = /^(?:\S+\.py(?:::\S+)? )?[.FEsxXR]*(?=TAP version \d+$|=+ test session starts =+$)/;

/** Gathers the lines of each package of a workspace, which come interleaved and prefixed. */
export function separatePackages(lines: string[]): string[] {
  return groupPackages(lines).lines;
}

/** The same, with each package's own lines by its prefix. */
export function groupPackages(lines: string[]): { lines: string[]; packages: Map<string, string[]> } {
  const packages = new Map<string, string[]>();
  for (const line of lines) {
    const prefix = PACKAGE_HEADERS.map((header) => header.exec(line)?.[1]).find(Boolean);
    if (prefix) packages.set(prefix, []);
  }
  if (packages.size === 0) return { lines, packages };
  const groups: string[][] = [];
  for (const line of lines) {
    const [head = "", prefix = ""] = /^(.{1,300}?):(?: |$)/.exec(line) ?? [];
    const own = packages.get(prefix);
    if (own?.length === 0) groups.push(own);
    if (own) own.push(line.slice(head.length));
    else groups.push([line]);
  }
  return { lines: groups.flat(), packages };
}

/** Leaves out each run that starts and ends within another, which one of that one's tests must have started. */
export function separateNested(lines: string[]): string[] {
  const open = BRACKETS.map((): number[] => []);
  const finished: { start: number; end: number; inner: { start: number; end: number }[] }[] = [];
  for (const [index, line] of lines.entries()) {
    const text = line.replace(AFTER_PROGRESS, "");
    open[BRACKETS.findIndex(([start]) => start.test(text))]?.push(index);
    const start = open[BRACKETS.findIndex(([, end]) => end.test(text))]?.pop();
    if (start === undefined) continue;
    const first = finished.findLastIndex((run) => run.start < start) + 1;
    // Runs that overlap are parallel, and none is the other's.
    const isAlone = (finished[first - 1]?.end ?? -1) < start;
    finished.push({ start, end: index, inner: isAlone ? finished.splice(first) : [] });
  }
  const isNested = new Uint8Array(lines.length);
  for (const { start, end } of finished.flatMap(({ inner }) => inner)) isNested.fill(1, start, end + 1);
  for (const { start, end } of finished)
    for (let index = start; index < end; index++)
      if (BARE_SUMMARY.test(lines[index] ?? "")) isNested[index] = 1;
  return lines.filter((_line, index) => !isNested[index]);
}
