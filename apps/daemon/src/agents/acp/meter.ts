import type { PromptResponse, UsageUpdate } from "@agentclientprotocol/sdk";
import type { TurnResult } from "@shonin/core/agent/events";
import { z } from "zod";
import type { Turn } from "../agent.ts";

export type Meter = {
  read(update: UsageUpdate): void;
  /** The turn's own count, which comes only at its end. */
  close(response: PromptResponse): void;
  spent(): Pick<TurnResult, "conversationCostUsd" | "conversationTokens">;
  isOverBudget(): boolean;
};

/** Not yet in the stable protocol, though agents send it. */
const counted = z.object({ usage: z.object({ totalTokens: z.int(), cachedReadTokens: z.int().nullish() }) });

export function createMeter({ conversation, budgetUsd, tokens }: Turn): Meter {
  let total: number | null = null;
  // A reopened session reports only its totals, so the first report stands in for what came before.
  let earlier = conversation.isNew ? 0 : null;
  let context = conversation.isNew ? 0 : null;
  let turnTokens = 0;
  return {
    read({ used, cost }): void {
      // What the context grows by cannot have been cached, so the turn has used at least that.
      turnTokens += Math.max(0, used - (context ?? used));
      context = used;
      // An agent may report 0 for a model whose price it does not know.
      if (cost?.currency.toUpperCase() !== "USD" || cost.amount <= 0) return;
      total = cost.amount;
      earlier ??= cost.amount;
    },
    close(response): void {
      const usage = counted.safeParse(response).data?.usage;
      if (usage) turnTokens = Math.max(turnTokens, usage.totalTokens - (usage.cachedReadTokens ?? 0));
    },
    spent() {
      const conversationTokens = Math.round(tokens.inConversation + turnTokens);
      const isCounted = total === null && turnTokens > 0 && Number.isSafeInteger(conversationTokens);
      return { conversationCostUsd: total, ...(isCounted && { conversationTokens }) };
    },
    isOverBudget: () =>
      total === null ? turnTokens > 0 && turnTokens >= tokens.left : total - (earlier ?? 0) >= budgetUsd,
  };
}
