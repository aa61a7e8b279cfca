import { expect, test } from "vitest";
import { raiseEffort } from "./effort.ts";

test("effort rises by one level, and stops at max", () => {
  expect([null, "low", "high", "xhigh", "max"].map(raiseEffort)).toEqual([
    "high",
    "medium",
    "xhigh",
    "max",
    "max",
  ]);
});
