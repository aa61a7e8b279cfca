import { inspectCommit } from "../apps/daemon/src/checks/suspects.ts";
import { makeRepo } from "../test/support/repo.ts";
import { type Figure, median } from "./support/figure.ts";

const FILES = 50;
const OTHER_TESTS = 500;
const ROUNDS = 5;

type Writer = { source(file: number, count: number): [string, string]; test(file: number): [string, string] };

const times = (count: number, write: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => write(index)).join("\n");

const writers: Writer[] = [
  {
    source: (file, count) => [
      `src/part${file}.ts`,
      times(
        count,
        (n) =>
          `export function rate${n}(items: Item[], kind: string): number {\n  if (kind === "plan${file}x${n}") return ${n + 20};\n  let sum = 0;\n  for (const item of items) {\n    if (item.price < 0) throw new Error("Negative");\n    sum += item.price * item.count;\n  }\n  return Math.round(sum / ${n + 2});\n}\n`,
      ),
    ],
    test: (file) => [
      `test/part${file}.test.ts`,
      times(
        20,
        (n) =>
          `test("rate ${n}", () => {\n  expect(rate${n}([], "plan${file}x${n}")).toBe(${n + 20});\n});\n`,
      ),
    ],
  },
  {
    source: (file, count) => [
      `src/part${file}.py`,
      times(
        count,
        (n) =>
          `def rate${n}(items, kind):\n    if kind == "plan${file}x${n}":\n        return ${n + 20}\n    total = 0\n    for item in items:\n        if item.price < 0:\n            raise ValueError("Negative")\n        total += item.price * item.count\n    return round(total / ${n + 2})\n`,
      ),
    ],
    test: (file) => [
      `tests/test_part${file}.py`,
      times(20, (n) => `def test_rate${n}():\n    assert rate${n}([], "plan${file}x${n}") == ${n + 20}\n\n`),
    ],
  },
];

export async function* measure(): AsyncIterable<Figure> {
  const files = (
    count: number,
    write: (writer: Writer, file: number) => [string, string],
  ): Record<string, string> =>
    Object.fromEntries(
      writers.flatMap((writer, at) =>
        Array.from({ length: count / 2 }, (_, index) => write(writer, index * 2 + at)),
      ),
    );
  const repo = makeRepo({
    ...files(FILES, (writer, file) => writer.source(file, 16)),
    ...files(FILES + OTHER_TESTS, (writer, file) => writer.test(file)),
  });
  try {
    const base = repo.git("rev-parse", "HEAD");
    repo.write(files(FILES, (writer, file) => writer.source(file, 20)));
    const request = { base, commit: repo.commit("Add rates"), settings: { test: "npm test", protect: [] } };
    const rounds: number[] = [];
    const busy: number[] = [];
    for (let round = 0; round <= ROUNDS; round += 1) {
      const [start, usage] = [performance.now(), process.cpuUsage()];
      await inspectCommit(`${repo.path}/.git`, request);
      rounds.push(performance.now() - start);
      busy.push(process.cpuUsage(usage).user / 1000);
    }
    const [first = 0, ...later] = rounds;
    const detail = `${median(busy.slice(1)).toFixed(0)} ms of processor time, less git; the first, which loads the parsers, takes ${first.toFixed(0)} ms`;
    yield {
      label: `reading a change of ${FILES} files`,
      value: median(later),
      unit: " ms",
      under: 1000,
      detail,
    };
  } finally {
    repo.remove();
  }
}
