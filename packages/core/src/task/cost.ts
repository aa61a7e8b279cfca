import type { Task } from "../api/task.ts";
import { dollars } from "../text/dollars.ts";

type Spent = Pick<Task, "costUsd" | "equivalentUsd" | "tokens" | "agent">;

/** For a line in which nothing else says what the figure is. */
export function describeCost(task: Spent): string {
  return task.costUsd === null && task.tokens === undefined
    ? `cost ${describeAmount(task)}`
    : describeAmount(task);
}

/** An unknown cost is never shown as zero, a subscription's is never shown as a bill, and a bill never as free. */
export function describeAmount(task: Spent): string {
  const { costUsd, tokens, agent } = task;
  const unreported = agent.lacks?.includes("cost") ? `not reported by ${agent.name}` : null;
  const counted = tokens === undefined ? null : describeTokens(tokens);
  if (costUsd === null) return counted ?? unreported ?? "not reported yet";
  const equivalent = equivalentPart(task);
  const billed = costUsd - equivalent;
  const parts = [
    (billed > 1e-6 || equivalent === 0) && dollars(billed),
    equivalent > 0 && `${dollars(equivalent)} API equivalent, not billed`,
    counted,
  ];
  const known = parts.filter(Boolean).join(" plus ");
  // Another agent had the task before.
  return unreported && !counted ? `${known}, and the rest ${unreported}` : known;
}

export function describeTokens(tokens: number): string {
  return `${tokens.toLocaleString("en-US")} tokens`;
}

/** What a subscription paid for. A task can change its account, and a stored one may lack the field. */
export function equivalentPart({ costUsd, equivalentUsd, agent }: Spent): number {
  return equivalentUsd ?? (agent.billing === "subscription" ? (costUsd ?? 0) : 0);
}
