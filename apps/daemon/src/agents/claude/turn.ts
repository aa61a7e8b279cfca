import type { AgentEvent, TurnResult } from "@shonin/core/agent/events";
import type { Turn } from "../agent.ts";
import { BUDGET_SPENT } from "../failures.ts";
import { readStderrLine } from "../stderr.ts";
import { type Patience, type Reader, supervise } from "../supervise.ts";
import { startGuard } from "./guard.ts";
import { openInput } from "./input.ts";
import { invocationFor } from "./invocation.ts";
import { parseMessage } from "./messages.ts";
import { outcomeOf } from "./outcome.ts";
import { readStdoutLine, reopen, startStream } from "./stream.ts";

/** Rejects only if `turn.emit` does, and only once the CLI is stopped. */
export async function runTurn(program: string, turn: Turn, patience: Patience): Promise<TurnResult> {
  if (turn.budgetUsd <= 0) return { conversationCostUsd: null, failure: BUDGET_SPENT };
  const stream = startStream();
  const input = openInput(turn);
  const guard = await startGuard(turn, stream, input);
  const unsubscribe = turn.steering?.subscribe(input.say);

  async function readStdout(line: string): Promise<AgentEvent[]> {
    const message = parseMessage(line);
    if (message) guard.answer(message);
    if (message?.type === "command_lifecycle" && message.state !== "queued") {
      const id = input.settle(message.command_uuid ?? "");
      if (id !== undefined && message.state === "started") {
        reopen(stream);
        await turn.steering?.markRead([id]);
      }
    }
    return readStdoutLine(stream, line, message);
  }

  const reader: Reader = {
    async read(line, output) {
      guard.read(line);
      const events = output === "stdout" ? await readStdout(line) : readStderrLine(stream, line);
      if (stream.result) input.endIfIdle();
      return events;
    },
    interrupt: () => stream.hasStarted && input.interrupt(),
    result: () => stream.result,
    isHopeless: () => stream.isLoginRefused || guard.isBypassed(),
  };
  try {
    if (guard.obstacle) return { conversationCostUsd: null, failure: guard.obstacle };
    const invocation = {
      ...invocationFor(program, turn, guard.arguments),
      stdin: input.stdin,
      onSpawn: guard.onSpawn,
    };
    return guard.review(
      outcomeOf({ turn, stream, ...(await supervise(invocation, turn, reader, patience)) }),
    );
  } finally {
    unsubscribe?.();
    await guard.close();
  }
}
