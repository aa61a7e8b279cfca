import type { Parked, Task } from "../api/task.ts";
import type { SettingsPatch } from "../project/settings.ts";
import { dollars, exactDollars } from "../text/dollars.ts";
import { describeTokens } from "./cost.ts";

type BudgetKey = "budgetUsd" | "budgetTokens";
type Terms = { agent: Pick<Task["agent"], "lacks">; settings: Task["settings"] };

/** The setting that holds this agent. */
export function budgetKey({ agent }: Pick<Terms, "agent">): BudgetKey {
  return agent.lacks?.includes("cost") ? "budgetTokens" : "budgetUsd";
}

export function describeBudget(terms: Terms): string {
  const { budgetTokens, budgetUsd } = terms.settings;
  return budgetKey(terms) === "budgetTokens" ? describeTokens(budgetTokens) : exactDollars(budgetUsd);
}

export function isBudgetSpent(task: Task): boolean {
  // Until its next turn starts, a task that was given another agent still shows the last one.
  const isSameAgent = task.agent.name === task.settings.agent;
  return isSpent(task, "budgetUsd") || (isSameAgent && isSpent(task, budgetKey(task)));
}

export function budgetSpent(task: Task): Parked {
  const { settings } = task;
  const budget =
    spentBudget(task).key === "budgetUsd" ? exactDollars(settings.budgetUsd) : describeBudget(task);
  return { reason: "budget", message: `The task has reached its budget of ${budget}.` };
}

/** Which setting parked the task, and a value that lets it go on. */
export function spentBudget(task: Task): { key: BudgetKey; raised: number } {
  const key = isSpent(task, "budgetUsd") ? "budgetUsd" : budgetKey(task);
  return { key, raised: Math.ceil(2 * Math.max(task.settings[key], usedOf(task, key))) };
}

/** Why the task would only park again under these settings. Null if it could go on. */
export function whyNotAfford(task: Task, patch: SettingsPatch): string | null {
  const { budgetUsd, budgetTokens, agent } = { ...task.settings, ...patch };
  const after = { ...task, settings: { ...task.settings, budgetUsd, budgetTokens, agent } };
  const isAtStake = task.parked?.reason === "budget" || "budgetUsd" in patch || "budgetTokens" in patch;
  if (!isAtStake || !isBudgetSpent(after)) return null;
  const { key, raised } = spentBudget(after);
  const amount = key === "budgetUsd" ? dollars : describeTokens;
  return `Task ${task.id} has used ${amount(usedOf(task, key))}, so ${key} must be above that, such as ${raised}; got ${after.settings[key]}.`;
}

export function usedOf({ costUsd, tokens }: Task, key: BudgetKey): number {
  return (key === "budgetUsd" ? costUsd : tokens) ?? 0;
}

function isSpent(task: Task, key: BudgetKey): boolean {
  return usedOf(task, key) >= task.settings[key];
}
