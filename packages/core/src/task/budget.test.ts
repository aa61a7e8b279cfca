import { expect, test } from "vitest";
import { spentBudget } from "./budget.ts";
import { describeCost } from "./cost.ts";
import { drive } from "./testing/driver.ts";

const agent = { name: "codex", version: "1", login: null, billing: "api", lacks: ["cost"] };

function spendTokens() {
  const driver = drive({ agent: "codex", budgetTokens: 3000 }).claim();
  for (const [conversation, conversationTokens] of [
    ["a", 1000],
    ["a", 2500],
    ["b", 700],
  ])
    driver
      .report({ type: "start_agent", agent, conversation })
      .report({ type: "report_tokens", conversationTokens });
  return driver.report({ type: "release" }).claim();
}

test("tokens add up over conversations, and park the task at their ceiling", () => {
  const { task } = spendTokens();
  expect(describeCost(task)).toBe("3,200 tokens");
  expect(describeCost({ ...task, costUsd: 1 })).toBe("$1.00 plus 3,200 tokens");
  expect(task.parked).toMatchObject({ reason: "budget", message: expect.stringContaining("3,000 tokens") });
  expect(spentBudget(task)).toEqual({ key: "budgetTokens", raised: 6400 });
});

test.each([{ budgetTokens: 6400 }, { agent: "claude" }])("a reply with %j lets it go on", (settings) => {
  expect(spendTokens().person({ type: "reply", settings }).claim().task.state).toBe("planning");
});

test("more dollars do not, and are refused", () => {
  expect(() => spendTokens().person({ type: "reply", settings: { budgetUsd: 99 } })).toThrow(
    "budgetTokens must be above",
  );
});

test("the turn that a cancel stopped still reports its cost, and no other can", () => {
  const driver = drive().claim();
  const job = driver.step();
  const cost = { type: "report_cost", conversationCostUsd: 0.5 };
  driver.person({ type: "cancel" });
  expect(() => driver.report({ ...cost, job: { ...job, ticket: job.ticket - 1 } })).toThrow("moved on");
  expect(driver.report({ ...cost, job }).task).toMatchObject({ state: "cancelled", costUsd: 0.5 });
});
