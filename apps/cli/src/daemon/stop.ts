import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "@shonin/host/files/error-code";
import { daemonPid } from "./find.ts";

const patienceMs = 60_000;
const pollMs = 25;

/** Signals `pid` only if it holds the lock of `home`, and waits until it has let go. */
export async function stopDaemon(home: string, pid: number): Promise<void> {
  if ((await daemonPid(home)) !== pid) return;
  try {
    // TERM would let a team server finish its steps first.
    process.kill(pid, "SIGINT");
  } catch (error) {
    if (!hasCode(error, "ESRCH")) throw error;
  }
  const deadline = Date.now() + patienceMs;
  while ((await daemonPid(home)) === pid) {
    if (Date.now() > deadline) {
      throw new Error(
        `The daemon is still running after ${patienceMs / 1000} s. \`kill -9 ${pid}\` ends it, and its tasks resume at the next start.`,
      );
    }
    await sleep(pollMs);
  }
}
