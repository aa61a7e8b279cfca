import type { Task } from "@shonin/core/api/task";

export const exitCodes = {
  ok: 0,
  error: 1,
  usage: 2,
  notVerified: 3,
  needsPerson: 4,
  cancelled: 5,
  interrupted: 130,
  brokenPipe: 141,
} as const;

/** For a change, only the server's verdict gives 0, so that `shonin run … && deploy` is safe. */
export function exitCodeFor({ kind, state, verification, recheck, merge }: Task): number {
  if (state === "cancelled") return exitCodes.cancelled;
  if (state !== "done") return exitCodes.needsPerson;
  if (recheck?.status === "broken") return exitCodes.notVerified;
  if (kind === "change" && verification?.kind !== "server") return exitCodes.notVerified;
  return merge?.status === "refused" ? exitCodes.needsPerson : exitCodes.ok;
}

export class UsageError extends Error {}

/** Ctrl-C, or a signal to stop. */
export class Interrupted extends Error {}

let interrupts: AbortSignal | undefined;

/** Turns the signals to stop into an abort, for a command that has something to say or to clean up first. */
export function catchInterrupts(): AbortSignal {
  // One set of listeners serves a whole chain of tasks.
  if (interrupts && !interrupts.aborted) return interrupts;
  const controller = new AbortController();
  interrupts = controller.signal;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => controller.abort(new Interrupted()));
  }
  return controller.signal;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
