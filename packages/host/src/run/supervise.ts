import type { Backend, Ending, Limits, RunResult } from "@shonin/core/run/result";
import { watchAbort } from "./abort.ts";
import { firstCause } from "./cause.ts";
import { startClock } from "./clock.ts";
import type { Ledger, LedgerEntry } from "./ledger.ts";
import { forwardOutput, type Output } from "./output.ts";
import { sendSignal } from "./reap.ts";
import type { Child } from "./spawn.ts";
import type { Command, Durations } from "./types.ts";
import { waitAtMost } from "./wait.ts";

/** A started command, as a back end holds it. */
export type Enclosure = {
  child: Child;
  /** Asked at every poll. */
  isOutOfMemory(): Promise<boolean>;
  /** Shortens or stretches the wait until the next poll. */
  pace?(pollMs: number): number;
  /** Ends all that is left, and tells whether that worked. */
  stop(graceMs: number): Promise<boolean>;
  /** The last word, once all has stopped. */
  conclude(ending: Ending): Pick<RunResult, "ending" | "peakBytes">;
};

export type Supervisor = {
  backend: Backend;
  /** Throws an error that says why the command cannot start. */
  enclose(command: Command, limits: Limits, entry: LedgerEntry): Promise<Enclosure>;
  ledger: Ledger;
  durations: Durations;
};

/** What every back end shares: the record of ownership, the clock, the output and the order of a stop. */
export async function supervise(
  command: Command,
  limits: Limits,
  supervisor: Supervisor,
): Promise<RunResult> {
  const { backend, enclose, ledger, durations } = supervisor;
  let entry: LedgerEntry | undefined;
  let enclosure: Enclosure;
  try {
    entry = await ledger.add();
    enclosure = await enclose(command, limits, entry);
  } catch (error) {
    await entry?.remove().catch(() => {});
    const unrun = { exitCode: null, peakBytes: null, backend, durationMs: 0 };
    if (command.signal?.aborted) return { ...unrun, ending: "cancelled" };
    return { ...unrun, ending: "not_started", error: error instanceof Error ? error.message : String(error) };
  }
  return { ...(await follow(enclosure, entry, command, limits, durations)), backend };
}

async function follow(
  enclosure: Enclosure,
  entry: LedgerEntry,
  command: Command,
  limits: Limits,
  durations: Durations,
): Promise<Omit<RunResult, "backend">> {
  const { child } = enclosure;
  const cause = firstCause();
  const output = forwardOutput(child, command.onOutput, () => cause.offer("cancelled"));
  const abort = watchAbort(command.signal);
  void abort.happened.then(() => cause.offer("cancelled"));
  void child.exited.then(() => cause.offer("exited"));
  const clock = startClock(durations.pollMs, (elapsedMs) => {
    if (elapsedMs >= limits.timeoutMs) cause.offer("timed_out");
  });

  let ending: Ending | undefined;
  while (ending === undefined) {
    if (await enclosure.isOutOfMemory()) cause.offer("out_of_memory");
    ending = await cause.wait(enclosure.pace?.(durations.pollMs) ?? durations.pollMs);
  }
  const durationMs = Math.round(clock.elapsedMs());
  clock.stop();

  output.readAhead();
  // A filter, as in `cmd > >(tee log)`, outlives the command by a moment and still holds its last lines.
  if (ending === "exited") await waitAtMost(output.closed, durations.pollMs);
  try {
    // A hog gets no grace.
    if (await enclosure.stop(ending === "out_of_memory" ? 0 : durations.graceMs)) await entry.remove();
  } catch {
    // The process table cannot be read. The entry stays, for `reapStale` at the next start.
    if (child.exitCode() === null) sendSignal(-child.pid, "SIGKILL");
  }
  await drain(child, output, abort.happened, durations);
  abort.dispose();

  // An exit whose output was lost must not be taken for a pass.
  if (ending === "exited" && output.isIncomplete()) ending = "cancelled";
  return { ...enclosure.conclude(ending), exitCode: child.exitCode(), durationMs };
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
