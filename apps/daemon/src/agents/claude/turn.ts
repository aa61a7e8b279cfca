import type { TurnResult } from "@shonin/core/agent/events";
import { claudeShellsFor } from "@shonin/core/guard/ancestry";
import type { Turn } from "../agent.ts";
import { trackAncestry } from "../ancestry.ts";
import { BUDGET_SPENT } from "../failures.ts";
import { type Guarded, judge, startHook } from "../hook.ts";
import { readStderrLine } from "../stderr.ts";
import { type Patience, type Reader, supervise } from "../supervise.ts";
import { invocationFor } from "./invocation.ts";
import { outcomeOf } from "./outcome.ts";
import { readStdoutLine, startStream } from "./stream.ts";

/** Rejects only if `turn.emit` does, and only once the CLI is stopped. */
export async function runTurn(program: string, turn: Turn, patience: Patience): Promise<TurnResult> {
  if (turn.budgetUsd <= 0) return { conversationCostUsd: null, failure: BUDGET_SPENT };
  const stream = startStream();
  const { ancestry, onSpawn } = trackAncestry("claude");
  const guarded: Guarded = {
    folder: turn.folder,
    settings: turn.settings,
    ancestry: async (command) => [...claudeShellsFor(command, turn.env.SHELL), ...(await ancestry())],
  };
  const reader: Reader = {
    read: (line, output) => (output === "stdout" ? readStdoutLine : readStderrLine)(stream, line),
    result: () => stream.result,
    isHopeless: () => stream.isLoginRefused,
  };
  const hook =
    turn.access === "write"
      ? await startHook(
          (call) => judge(call, guarded),
          (call, denial) => call.tool_use_id && stream.calls.deniedByHook(call.tool_use_id, denial),
        )
      : null;
  try {
    const invocation = { ...invocationFor(program, turn, hook?.url ?? null), onSpawn };
    return outcomeOf({ turn, stream, ...(await supervise(invocation, turn, reader, patience)) });
  } finally {
    await hook?.close();
  }
}
