import { expect, test } from "vitest";
import { createMemoryMeter } from "./memory.ts";

test.each([
  [[132], null],
  [[132, 0], null],
  [[132, 400, 300], 400],
  [[600], 600],
])("readings of %j under a cap of 500 give a peak of %s", async (readings, peak) => {
  const meter = createMemoryMeter(500, { footprintBytes: async ([{ rssBytes }]) => rssBytes });
  for (const rssBytes of readings) await meter.isOverCap([{ rssBytes }]);
  expect(meter.peakBytes()).toBe(peak);
});
