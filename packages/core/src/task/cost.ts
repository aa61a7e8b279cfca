import type { Task } from "../api/task.ts";
import { dollars } from "../text/dollars.ts";

type Spent = Pick<Task, "costUsd" | "equivalentUsd" | "agent">;

/** For a line in which nothing else says what the figure is. */
export function describeCost(task: Spent): string {
  return task.costUsd === null ? `cost ${describeAmount(task)}` : describeAmount(task);
}

/** An unknown cost is never shown as zero, a subscription's is never shown as a bill, and a bill never as free. */
export function describeAmount(task: Spent): string {
  const { costUsd, agent } = task;
  const unreported = agent.lacks?.includes("cost") ? `not reported by ${agent.name}` : null;
  if (costUsd === null) return unreported ?? "not reported yet";
  const equivalent = equivalentPart(task);
  const billed = costUsd - equivalent;
  const parts = [
    (billed > 1e-6 || equivalent === 0) && dollars(billed),
    equivalent > 0 && `${dollars(equivalent)} API equivalent, not billed`,
  ];
  const known = parts.filter(Boolean).join(" plus ");
  // Another agent had the task before.
  return unreported ? `${known}, and the rest ${unreported}` : known;
}

/** What a subscription paid for. A task can change its account, and a stored one may lack the field. */
export function equivalentPart({ costUsd, equivalentUsd, agent }: Spent): number {
  return equivalentUsd ?? (agent.billing === "subscription" ? (costUsd ?? 0) : 0);
}
