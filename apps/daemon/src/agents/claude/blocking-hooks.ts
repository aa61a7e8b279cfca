import type { AgentFailure, TurnResult } from "@shonin/core/agent/events";
import { parseSentinel } from "@shonin/core/agent/sentinel";
import { cutMiddle } from "@shonin/core/text/cut";
import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";

/** The CLI reports success for a turn that a hook of the user's or the project's has blocked. */
export type BlockingHooks = {
  read(line: string): void;
  /** Null unless a hook is why the turn has no ending of the agent's own. */
  failureOf(result: TurnResult): AgentFailure | null;
};

const MENTIONS_HOOK = /hook/i;
const MAX_WORDS_BYTES = 4096;
const WHERE = "Hooks are set in .claude/settings.json, the account's settings.json, or a plugin.";

const line = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("user"),
    message: z.object({
      content: z.tuple([z.object({ text: z.string().startsWith("Stop hook feedback:") })]),
    }),
  }),
  z.object({
    type: z.literal("system"),
    content: z.string(),
    prevent_continuation: z.literal(true),
  }),
  z.object({ type: z.literal("result"), terminal_reason: z.string().optional(), num_turns: z.number() }),
]);

export function watchBlockingHooks(): BlockingHooks {
  let blocked: string | null = null;
  let words = "";
  let hasReachedModel = true;
  return {
    read(text) {
      const message = MENTIONS_HOOK.test(text) ? line.safeParse(parseJson(text)).data : undefined;
      if (message?.type === "user") {
        blocked = "A Stop hook sent the agent back, and the turn ended unfinished.";
        words = message.message.content[0].text;
      }
      if (message?.type === "system") words = message.content.split("\nOriginal prompt:")[0] ?? "";
      if (message?.type !== "result") return;
      hasReachedModel = message.num_turns > 0;
      if (!hasReachedModel && words) blocked = "A UserPromptSubmit hook blocked the prompt.";
      if (message.terminal_reason === "stop_hook_prevented") blocked = "A Stop hook ended the turn.";
      if (message.terminal_reason === "hook_stopped") blocked = "A hook on a tool call ended the turn.";
    },
    failureOf(result) {
      if (blocked === null || "failure" in result) return null;
      const said = hasReachedModel ? result.finalMessage : "";
      if (parseSentinel(said).kind !== "none") return null;
      const parts = [`${blocked} ${WHERE}`, words.trim(), said && `The agent's last words:\n${said}`];
      const message = parts.filter(Boolean).map((part) => cutMiddle(part, MAX_WORDS_BYTES));
      return { kind: "error", message: message.join("\n\n") };
    },
  };
}
