import { expect, test } from "vitest";
import { createMemoryMeter } from "../run/memory.ts";
import { sumFootprints } from "./footprint.ts";

const MB = 2 ** 20;
const browser = [501, 502, 503, 504].map((pid) => ({ pid, rssBytes: 900 * MB }));
const top = (lines) =>
  `Processes: 512 total, 2 running\n2026/01/05 10:00:00\nPhysMem: 15G used (2G wired), 120M unused.\n\nPID    MEM  \n${lines}\n77     9G   \n`;

test.each([
  ["share most of their pages", top("501    300M+\n502*   2048K\n503    1.5G-\n504    0B"), false, 1838],
  ["hold that much between them", top("501    800M\n502    800M\n503    800M\n504    800M"), true, 3200],
  ["cannot be measured", "", false, 900],
])("processes with 3.6 GB of RSS under a cap of 3 GB, that %s", async (_, listing, isOver, peak) => {
  const meter = createMemoryMeter(3072 * MB, {
    footprintBytes: async (rows) => sumFootprints(listing, rows),
  });
  expect([await meter.isOverCap(browser), await meter.isOverCap(browser)]).toEqual([isOver, isOver]);
  expect(meter.peakBytes()).toBe(peak * MB);
});
