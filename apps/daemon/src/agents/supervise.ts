import type { AgentEvent } from "@shonin/core/agent/events";
import type { Settings } from "@shonin/core/project/settings";
import { limitsFor } from "@shonin/core/project/units";
import type { RunResult } from "@shonin/core/run/result";
import type { Command } from "@shonin/host/run/types";
import type { Turn } from "./agent.ts";
import { createCountdown } from "./countdown.ts";
import { createLineSplitter, MAX_LINE_BYTES } from "./lines.ts";

export type Patience = {
  /** How long the CLI may live on after its result. */
  graceMs?: number;
  /** How long it may say nothing. */
  idleMs?: number;
};

/** How an adapter understands its CLI's lines. */
export type Reader = {
  read(line: string, output: Output): AgentEvent[] | Promise<AgentEvent[]>;
  /** Null until the CLI has said how the turn ended. Each new value starts the grace period again. */
  result(): object | null;
  isHopeless(): boolean;
  /** Asks the CLI to end its turn, so that it says what the turn has cost. False if there is nothing to ask. */
  interrupt?(): boolean;
};

/** `silentMs` is set when the CLI was stopped for saying nothing that long. */
export type Supervised = { run: RunResult; silentMs: number | null };

type Output = "stdout" | "stderr";

const MINUTE = 60_000;
const GRACE_MS = 10_000;
/** Claude Code answers an interrupt within a second. */
const INTERRUPT_MS = 3000;
/** On top of the longest command. A CLI itself waits five minutes on a stalled model before it asks again. */
const IDLE_MS = 10 * MINUTE;
const MAX_STDERR_LINE_BYTES = 64 * 1024;

/** Runs a CLI that prints lines. Rejects only if the reader or `turn.emit` does, and only once the CLI is stopped. */
export async function supervise(
  invocation: Omit<Command, "onOutput">,
  turn: Turn,
  reader: Reader,
  { graceMs = GRACE_MS, idleMs = longestCommandMs(turn.settings) + IDLE_MS }: Patience,
): Promise<Supervised> {
  const stop = new AbortController();
  const lines = {
    stdout: createLineSplitter(MAX_LINE_BYTES),
    stderr: createLineSplitter(MAX_STDERR_LINE_BYTES),
  };
  let silentMs: number | null = null;
  let isTimedOut = false;
  let isEnding = false;
  const grace = createCountdown(graceMs, () => stop.abort());
  const lastWord = createCountdown(INTERRUPT_MS, () => stop.abort());
  const deadline = createCountdown(turn.limits.timeoutMs, () => {
    isTimedOut = !isEnding;
    interruptThenStop();
  });
  const idle = createCountdown(idleMs, () => {
    silentMs = idleMs;
    interruptThenStop();
  });

  function interruptThenStop(): void {
    if (isEnding) return;
    isEnding = true;
    if (reader.interrupt?.()) lastWord.restart();
    else stop.abort();
  }

  async function read(completed: string[], output: Output): Promise<void> {
    // Waiting for a slow store is not the CLI's silence.
    idle.stop();
    for (const line of completed) {
      const earlierResult = reader.result();
      const events = await reader.read(line, output);
      for (const event of events) await turn.emit(event);
      if (reader.result() === null) grace.stop();
      else if (reader.result() !== earlierResult) grace.restart();
      if (reader.isHopeless()) interruptThenStop();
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
  if (turn.signal.aborted) stop.abort();
  turn.signal.addEventListener("abort", interruptThenStop);
  try {
    const run = await turn.run(
      {
        ...invocation,
        onOutput,
        signal: stop.signal,
        onSpawn(pid): void {
          deadline.restart();
          invocation.onSpawn?.(pid);
        },
      },
      // The runner's own limit gives no time for an interrupt, so it only backs up the deadline.
      { ...turn.limits, timeoutMs: turn.limits.timeoutMs + 2 * INTERRUPT_MS },
    );
    deadline.stop();
    await reading;
    await read(lines.stdout.end(), "stdout");
    await read(lines.stderr.end(), "stderr");
    return { run: isTimedOut ? { ...run, ending: "timed_out" } : run, silentMs };
  } finally {
    turn.signal.removeEventListener("abort", interruptThenStop);
    for (const countdown of [idle, grace, deadline, lastWord]) countdown.stop();
  }
}

/** Long enough for the project's whole test suite, and never below Claude Code's own ten minutes. */
export function longestCommandMs(settings: Settings): number {
  return Math.max(10 * MINUTE, limitsFor(settings, "test").timeoutMs + MINUTE);
}
