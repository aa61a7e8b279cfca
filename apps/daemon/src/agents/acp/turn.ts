import type { AgentEvent, AgentFailure, TurnResult } from "@shonin/core/agent/events";
import type { Turn } from "../agent.ts";
import { trackAncestry } from "../ancestry.ts";
import { createCountdown } from "../countdown.ts";
import { BUDGET_SPENT, failureOfRun } from "../failures.ts";
import { type Reader, supervise } from "../supervise.ts";
import { createClient } from "./client.ts";
import { exchange } from "./exchange.ts";
import type { Launch, Patience } from "./launch.ts";
import { createMeter } from "./meter.ts";
import { failureOfError, failureOfStop, noResult, noSession } from "./outcome.ts";
import { createTranscript } from "./transcript.ts";
import { createWire } from "./wire.ts";

/** What an agent has shown of itself. */
export type Traits = { version?: string | undefined; takesPictures?: boolean; reportsCost?: boolean };

/** Long enough for `npx` to fetch an agent. */
const START_MS = 3 * 60_000;

/** Rejects only if `turn.emit` does, and only once the agent is stopped. Fills in `traits`. */
export async function runTurn(
  launch: Launch,
  turn: Turn,
  { startMs = START_MS, ...patience }: Patience,
  traits: Traits = {},
): Promise<TurnResult> {
  if (turn.budgetUsd <= 0) return { conversationCostUsd: null, failure: BUDGET_SPENT };
  const unsaid: AgentEvent[] = [];
  const transcript = createTranscript(launch, (event) => unsaid.push(event));
  const wire = createWire();
  const meter = createMeter(turn);
  const { ancestry, onSpawn } = trackAncestry(launch.name);
  const stop = new AbortController();
  let phase: "starting" | "greeted" | "prompted" = "starting";
  let sessionId: string | null = null;
  let ending = null as { failure: AgentFailure | null } | null;

  /** The first word on how the turn ended stands. */
  function end(failure: AgentFailure | null): void {
    ending ??= { failure };
    wire.endInput();
  }
  const start = createCountdown(startMs, () => {
    end(noSession(launch, startMs, wire.tail()));
    stop.abort();
  });

  const isPrompted = (): boolean => phase === "prompted";
  const client = await createClient(turn, { transcript, meter, ancestry, isPrompted });
  const connection = client.connect(wire.stream);
  exchange(connection.agent, turn, launch, {
    onGreeting(shown): void {
      phase = "greeted";
      Object.assign(traits, shown);
    },
    onPrompt(id, model): void {
      sessionId = id;
      phase = "prompted";
      start.stop();
      unsaid.push({ type: "agent_session", model, credentials: null });
    },
  })
    .then((response) => {
      meter.close(response);
      end(failureOfStop(response.stopReason, launch, turn));
    })
    .catch((error: unknown) => end(failureOfError(error, launch, turn)));

  const reader: Reader = {
    async read(line, output): Promise<AgentEvent[]> {
      const outside = await wire.read(line, output);
      if (meter.isOverBudget()) end(BUDGET_SPENT);
      return [...unsaid.splice(0), ...outside];
    },
    result: () => ending,
    isHopeless: () => ending?.failure === BUDGET_SPENT,
    interrupt(): boolean {
      if (sessionId === null || ending) return false;
      connection.agent.notify("session/cancel", { sessionId }).catch(() => {});
      return true;
    },
  };
  start.restart();
  try {
    const view = { hidden: [], readOnly: turn.access === "read" ? [turn.folder] : [], writable: [] };
    const command = {
      argv: launch.argv,
      env: launch.env,
      cwd: turn.folder,
      stdin: wire.stdin,
      view,
      onSpawn,
    };
    const signal = AbortSignal.any([turn.signal, stop.signal]);
    const supervised = await supervise(command, { ...turn, signal }, reader, patience);
    transcript.endMessage();
    for (const event of unsaid) await turn.emit(event);

    const own =
      ending && !(ending.failure && supervised.silentMs)
        ? ending.failure
        : noResult(supervised, launch, phase !== "starting", wire.tail());
    const failure = failureOfRun(launch.title, turn, supervised.run) ?? own;
    const spent = meter.spent();
    traits.reportsCost ||= spent.conversationCostUsd !== null;
    return { ...spent, ...(failure ? { failure } : transcript.answer(turn.access)) };
  } finally {
    start.stop();
    connection.close();
  }
}
