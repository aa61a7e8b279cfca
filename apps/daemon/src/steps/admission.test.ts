import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { createAdmission } from "./admission.ts";

test("steps start in order while their caps fit, and an oversized one starts alone", async () => {
  const admission = createAdmission(8);
  const running = new Map();
  for (const [name, bytes] of Object.entries({ a: 3, b: 3, huge: 20, small: 1 })) {
    void admission.admit(bytes).then((release) => running.set(name, release));
  }
  const after = async (...finished) => {
    for (const name of finished) {
      running.get(name)();
      running.delete(name);
    }
    await nextTurn();
    return [...running.keys()];
  };
  expect([await after(), await after("a"), await after("b"), await after("huge")]).toEqual([
    ["a", "b"],
    ["b"],
    ["huge"],
    ["small"],
  ]);
});
