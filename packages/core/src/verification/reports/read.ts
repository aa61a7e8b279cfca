import { stripColours } from "../../text/clean.ts";
import { readCargo } from "./cargo.ts";
import { readGo } from "./go.ts";
import { readJest } from "./jest.ts";
import { readMocha } from "./mocha.ts";
import { readNodeSpec } from "./node-spec.ts";
import { readPhp } from "./php.ts";
import { readPytest } from "./pytest.ts";
import type { TestReport } from "./report.ts";
import { sumReports } from "./tally.ts";
import { readTap } from "./tap.ts";
import { readVitest } from "./vitest.ts";

export { readJUnit } from "./junit.ts";

// No two readers may take the same summary for their own, or its tests count twice.
const READERS = [
  readTap,
  readNodeSpec,
  readVitest,
  readJest,
  readMocha,
  readPytest,
  readGo,
  readCargo,
  readPhp,
];

const CUT = /\n\[… \d+ bytes cut …\]\n/;

/** Sums every finished run in a command's output. Null means that the counts are unknown. */
export function readTestOutput(output: string): TestReport | null {
  const text = stripColours(output).replaceAll("\r", "");
  const lines = text.split("\n");
  const report = sumReports(READERS.flatMap((read) => read(lines) ?? []));
  return report && CUT.test(text) ? { ...report, ran: null } : report;
}
