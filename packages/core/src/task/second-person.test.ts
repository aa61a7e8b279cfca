import { expect, test } from "vitest";
import { whyNotDecide } from "../people/decisions.ts";
import { whyNotSeconded } from "./second-person.ts";
import { drive } from "./testing/driver.ts";

const finish = (driver, tree) => driver.attempt(tree).tests(null).deliver();
const done = () => finish(drive().plan().person({ type: "approve", planHash: "h1", by: "lead" }), "a");
const mayMerge = (name, { task }, separateApprover = true) =>
  whyNotDecide({ name, role: "approver" }, "merge", task, { separateApprover }) === null;

test("the author may merge what was approved, and not what they asked for since", () => {
  const driver = done();
  expect(mayMerge("admin", driver)).toBe(true);
  finish(driver.person({ type: "reply", text: "Also open the firewall" }), "b");
  expect([mayMerge("admin", driver), mayMerge("lead", driver), mayMerge("admin", driver, false)]).toEqual([
    false,
    true,
    true,
  ]);
});

test("a merge that was asked for earlier does not carry later instructions in", () => {
  const driver = done().person({ type: "merge" });
  const result = {
    type: "rebased",
    base: { ref: "main", commit: "moved" },
    commit: "c",
    tree: "c",
    conflicts: null,
  };
  driver.record("merge", result);
  driver.claim().report({ type: "park", reason: "setup", message: "No npm." });
  const { task } = driver.person({ type: "reply", settings: { test: "true" } });
  expect(whyNotSeconded(task, task.merge.by)).toMatch(/another approver/);
});

test("a team's only approver may reply to another's task, and merge it", () => {
  const driver = finish(done().person({ type: "reply", settings: { budgetUsd: 20 }, by: "lead" }), "b");
  expect([mayMerge("lead", driver), mayMerge("admin", driver)]).toEqual([true, true]);
});
