import type { TurnResult } from "@shonin/core/agent/events";
import type { Command } from "@shonin/host/run/types";
import type { Turn } from "../agent.ts";
import { trackAncestry } from "../ancestry.ts";
import { createCountdown } from "../countdown.ts";
import { createLineSplitter } from "../lines.ts";
import { startHook } from "./hook.ts";
import { invocationFor, longestCommandMs } from "./invocation.ts";
import { MAX_LINE_BYTES } from "./messages.ts";
import { BUDGET_SPENT, type Finished, outcomeOf } from "./outcome.ts";
import { readStderrLine, readStdoutLine, type Stream, startStream } from "./stream.ts";

export type Patience = {
  /** How long the CLI may live on after its result. */
  graceMs?: number;
  /** How long it may say nothing. */
  idleMs?: number;
};

type Output = "stdout" | "stderr";

const GRACE_MS = 10_000;
/** On top of the longest command. The CLI itself waits five minutes on a stalled model before it asks again. */
const IDLE_MS = 10 * 60_000;
const MAX_STDERR_LINE_BYTES = 64 * 1024;

/** Rejects only if `turn.emit` does, and only once the CLI is stopped. */
export async function runTurn(program: string, turn: Turn, patience: Patience): Promise<TurnResult> {
  if (turn.budgetUsd <= 0) return { conversationCostUsd: null, failure: BUDGET_SPENT };
  const stream = startStream();
  const { ancestry, onSpawn } = trackAncestry("claude");
  const guarded = {
    folder: turn.folder,
    settings: turn.settings,
    shell: turn.env.SHELL,
    ancestry,
    onDenial: stream.calls.deniedByHook,
  };
  const hook = turn.access === "write" ? await startHook(guarded) : null;
  try {
    const invocation = { ...invocationFor(program, turn, hook?.url ?? null), onSpawn };
    return outcomeOf(await supervise(invocation, turn, stream, patience));
  } finally {
    await hook?.close();
  }
}

async function supervise(
  invocation: Omit<Command, "onOutput">,
  turn: Turn,
  stream: Stream,
  { graceMs = GRACE_MS, idleMs = longestCommandMs(turn.settings) + IDLE_MS }: Patience,
): Promise<Finished> {
  const stop = new AbortController();
  const lines = {
    stdout: createLineSplitter(MAX_LINE_BYTES),
    stderr: createLineSplitter(MAX_STDERR_LINE_BYTES),
  };
  let silentMs: number | null = null;
  const grace = createCountdown(graceMs, () => stop.abort());
  const idle = createCountdown(idleMs, () => {
    silentMs = idleMs;
    stop.abort();
  });

  async function read(completed: string[], output: Output): Promise<void> {
    // Waiting for a slow store is not the CLI's silence.
    idle.stop();
    for (const line of completed) {
      const earlierResult = stream.result;
      const events = output === "stdout" ? readStdoutLine(stream, line) : readStderrLine(stream, line);
      for (const event of events) await turn.emit(event);
      if (stream.result !== earlierResult) grace.restart();
      if (stream.isLoginRefused) stop.abort();
    }
    idle.restart();
  }

  // One chain for both outputs, so that events are emitted one at a time and a failure to emit is kept.
  let reading = Promise.resolve();
  function onOutput(chunk: Buffer, output: Output): Promise<void> {
    reading = reading.then(() => read(lines[output].push(chunk), output));
    return reading.catch(() => stop.abort());
  }

  idle.restart();
  try {
    const signal = AbortSignal.any([turn.signal, stop.signal]);
    const run = await turn.run({ ...invocation, onOutput, signal }, turn.limits);
    await reading;
    await read(lines.stdout.end(), "stdout");
    await read(lines.stderr.end(), "stderr");
    return { turn, stream, run, silentMs };
  } finally {
    idle.stop();
    grace.stop();
  }
}
