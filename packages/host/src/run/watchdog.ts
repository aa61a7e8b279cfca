import type { Ending, Limits, RunResult } from "@shonin/core/run/result";
import type { ProcessTable } from "../process/types.ts";
import { firstCause } from "./cause.ts";
import { startClock } from "./clock.ts";
import { createFamily, type Family } from "./family.ts";
import type { Ledger, LedgerEntry } from "./ledger.ts";
import { createMemoryMeter } from "./memory.ts";
import { forwardOutput, type Output } from "./output.ts";
import { createPoll } from "./poll.ts";
import { reap, sendSignal } from "./reap.ts";
import { type Child, spawnCommand } from "./spawn.ts";
import type { Command, Durations } from "./types.ts";
import { waitAtMost } from "./wait.ts";

export type Watchdog = { ledger: Ledger; table: ProcessTable; durations: Durations };

type Started = { child: Child; entry: LedgerEntry; family: Family };

/** The back end that works anywhere: a soft, polled memory cap, and a search for what the command left. */
export async function runWatched(command: Command, limits: Limits, watchdog: Watchdog): Promise<RunResult> {
  let started: Started;
  try {
    started = await start(command, watchdog);
  } catch (error) {
    const unrun = { exitCode: null, peakBytes: null, backend: "watchdog", durationMs: 0 } as const;
    if (command.signal?.aborted) return { ...unrun, ending: "cancelled" };
    return { ...unrun, ending: "not_started", error: error instanceof Error ? error.message : String(error) };
  }
  return supervise(started, command, limits, watchdog);
}

async function start(command: Command, { ledger, table }: Watchdog): Promise<Started> {
  const entry = await ledger.add();
  try {
    const family = createFamily(entry, table);
    await family.ruleOutExisting();
    const child = await spawnCommand(command, entry.runId);
    family.setLeader(child.pid);
    return { child, entry, family };
  } catch (error) {
    await entry.remove();
    throw error;
  }
}

async function supervise(
  { child, entry, family }: Started,
  command: Command,
  limits: Limits,
  { table, durations }: Watchdog,
): Promise<RunResult> {
  const cause = firstCause();
  const output = forwardOutput(child, command.onOutput, () => cause.offer("cancelled"));
  const meter = createMemoryMeter(limits.memoryBytes, table);
  const abort = watchAbort(command.signal);
  void abort.happened.then(() => cause.offer("cancelled"));
  void child.exited.then(() => cause.offer("exited"));
  const clock = startClock(durations.pollMs, (elapsedMs) => {
    if (elapsedMs >= limits.timeoutMs) cause.offer("timed_out");
  });

  const poll = createPoll(family, table);
  let ending: Ending | undefined;
  while (ending === undefined) {
    if (await meter.isOverCap(await poll())) cause.offer("out_of_memory");
    ending = await cause.wait(durations.pollMs);
  }
  const durationMs = Math.round(clock.elapsedMs());
  clock.stop();

  output.readAhead();
  // A filter, as in `cmd > >(tee log)`, outlives the command by a moment and still holds its last lines.
  if (ending === "exited") await waitAtMost(output.closed, durations.pollMs);
  try {
    // A hog gets no grace, nor does one that outgrows the cap during it.
    const graceMs = ending === "out_of_memory" ? 0 : durations.graceMs;
    if ((await reap(family, graceMs, meter.isOverCap)).isClean) await entry.remove();
  } catch {
    // The process table cannot be read. The entry stays, for `reapStale` at the next start.
    if (child.exitCode() === null) sendSignal(-child.pid, "SIGKILL");
  }
  await drain(child, output, abort.happened, durations);
  abort.dispose();

  return {
    // An exit whose output was lost must not be taken for a pass.
    ending: ending === "exited" && output.isIncomplete() ? "cancelled" : ending,
    exitCode: child.exitCode(),
    peakBytes: meter.peakBytes(),
    backend: "watchdog",
    durationMs,
  };
}

/** A slow consumer is waited for without limit, unless the run is cancelled. */
async function drain(
  child: Child,
  output: Output,
  aborted: Promise<void>,
  durations: Durations,
): Promise<void> {
  await waitAtMost(Promise.all([child.exited, output.closed]), durations.drainMs);
  child.closePipes();
  await Promise.race([output.delivered(), aborted]);
  await waitAtMost(output.delivered(), durations.graceMs);
  output.abandon();
}

function watchAbort(signal: AbortSignal | undefined): { happened: Promise<void>; dispose(): void } {
  let listener = (): void => {};
  const happened = new Promise<void>((resolve) => {
    listener = () => resolve();
  });
  if (signal?.aborted) listener();
  signal?.addEventListener("abort", listener);
  return { happened, dispose: () => signal?.removeEventListener("abort", listener) };
}
