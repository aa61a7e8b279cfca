import { expect, test } from "vitest";
import { joinPlan } from "./plan-text.ts";

const plan = "1. Parse.\n2. Print.";

test.each([
  [["I will look."], plan, plan],
  [["I will look.", plan], "That is all.", `${plan}\n\nThat is all.`],
  [[`${plan}\nSHONIN: done`], "", plan],
  [["# Plan\nFirst."], plan, `# Plan\nFirst.\n\n${plan}`],
  [["Rename it in a.js."], "Done.", "Rename it in a.js.\n\nDone."],
  [[], "", ""],
])("%j, then %j", (earlier, closing, whole) => {
  expect(joinPlan(earlier, closing)).toBe(whole);
});
