import { expect, test } from "vitest";
import { defaultSettings } from "./settings.ts";
import { formatDuration, formatSize, limitsFor, parseDuration, parseSize } from "./units.ts";

const GB = 1024 ** 3;

test("every spelling of a size is a binary multiple", () => {
  for (const text of ["3g", "3G", "3GB", "3 GiB", "3Gi", " 3072M "])
    expect(parseSize(text), text).toBe(3 * GB);
  expect(parseSize("1.5G")).toBe(1.5 * GB);
});

test.each(["", "lots", "3", "0G", "-1G", "1,5G", "3GG", "99999999999T"])("%j is no size", (text) => {
  expect(parseSize(text)).toBeNull();
});

test("durations add up their parts", () => {
  const texts = ["90s", "10m", "2h", "1h30m", "2 min 5 s", "1.5H", "250ms"];
  expect(texts.map(parseDuration)).toEqual([90_000, 600_000, 7_200_000, 5_400_000, 125_000, 5_400_000, 250]);
});

test.each(["", "90", "0s", "-1s", "1h30", "1m30m", "2 months"])("%j is no duration", (text) => {
  expect(parseDuration(text)).toBeNull();
});

test("rounding carries into the next unit", () => {
  const sizes = [0, 412 * 1024 ** 2, GB - 1, 1.5 * GB];
  expect(sizes.map(formatSize)).toEqual(["0 B", "412 MB", "1 GB", "1.5 GB"]);
  const durations = [0, 250, 41_000, 59_900, 125_000, 5_400_000];
  expect(durations.map(formatDuration)).toEqual([
    "0 s",
    "250 ms",
    "41 s",
    "1 min",
    "2 min 5 s",
    "1 h 30 min",
  ]);
});

test("each kind of step has its own timeout", () => {
  expect(limitsFor(defaultSettings, "test")).toEqual({ memoryBytes: 3 * GB, timeoutMs: 600_000 });
  expect(limitsFor(defaultSettings, "agent").timeoutMs).toBe(3_600_000);
});
