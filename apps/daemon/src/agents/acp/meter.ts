import type { Cost } from "@agentclientprotocol/sdk";
import type { Turn } from "../agent.ts";

export type Meter = {
  read(cost: Cost): void;
  conversationCostUsd(): number | null;
  isOverBudget(): boolean;
};

export function createMeter({ conversation, budgetUsd }: Turn): Meter {
  let total: number | null = null;
  // A reopened session reports only its total, so the first report stands in for what it cost before.
  let earlier = conversation.isNew ? 0 : null;
  return {
    read({ amount, currency }): void {
      // An agent may report 0 for a model whose price it does not know.
      if (currency.toUpperCase() !== "USD" || amount <= 0) return;
      total = amount;
      earlier ??= amount;
    },
    conversationCostUsd: () => total,
    isOverBudget: () => (total ?? 0) - (earlier ?? 0) >= budgetUsd,
  };
}
