/** Best first. Some runners mark a failure as they go, and explain it only in a section at the end. */
const signs = [
  /^[^\w\n]*(\d+ failing|failing tests:|FAILURES|Failed (Tests|Suites) \d+|Failures:|failures:)[^\w\n]*$/m,
  /^[ \t]*(not ok \d|[✖✗✘×●] |FAIL\b|--- FAIL|ERROR:)/m,
  /^.*((Error|Exception)\b|\berror[:[]|\bpanic)/m,
];

/** Where the line starts at which a run's output first tells of a failure. Null if none is recognised. */
export function findFirstFailure(output: string): number | null {
  return signs.map((sign) => output.search(sign)).find((index) => index >= 0) ?? null;
}
