import { expect, test } from "vitest";
import { outsideStep } from "./variables.ts";

test("outside a step, an agent's CLI gets nothing of the task's that could load code as the worker", () => {
  const step = { PATH: "/task", NODE_OPTIONS: "--require ./x.js", LD_PRELOAD: "x.so" };
  expect(outsideStep({ PATH: "/daemon" }, step)).toEqual({ PATH: "/task" });
  expect(outsideStep({ PATH: "/daemon", SHONIN_STEP_HOME: "/home/step" }, step)).toEqual({ PATH: "/daemon" });
});
