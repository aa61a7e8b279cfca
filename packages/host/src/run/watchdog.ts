import type { Limits } from "@shonin/core/run/result";
import type { ProcessTable } from "../process/types.ts";
import { createFamily } from "./family.ts";
import type { LedgerEntry } from "./ledger.ts";
import { chooseVictims, createMemoryMeter, judgeKill } from "./memory.ts";
import { isolate } from "./namespace/bubblewrap.ts";
import type { Neighbours } from "./neighbours.ts";
import { createPoll } from "./poll.ts";
import { reap, type Search, sendSignal } from "./reap.ts";
import { spawnCommand } from "./spawn.ts";
import type { Enclosure } from "./supervise.ts";
import type { Command } from "./types.ts";
import { spawnWrapped, type WrappedChild } from "./wrapped.ts";

export type Watchdog = { table: ProcessTable; bubblewrap: string | null; neighbours: Neighbours };

/** A run is polled as if it were growing at 2 GB a second: often near its cap, and seldom far from it. */
const FAST_BYTES_PER_MS = 2 ** 21;

/** The back end that works anywhere: a soft, polled memory cap, and a search for what the command left. */
export async function encloseInWatchdog(
  command: Command,
  limits: Limits,
  entry: LedgerEntry,
  { table, bubblewrap, neighbours }: Watchdog,
): Promise<Enclosure> {
  const family = createFamily(entry, table, neighbours);
  await family.ruleOutExisting();
  const child = await start(command, entry.runId, bubblewrap);
  family.setLeader(child.pid);

  const meter = createMemoryMeter(limits.memoryBytes, table);
  const poll = createPoll(family, table);
  const search: Search = {
    discover: () => family.discover().then(child.withoutWrappers),
    sweep: () => family.sweep().then(child.withoutWrappers),
  };
  let hasKilled = false;

  async function isOutOfMemory(): Promise<boolean> {
    const members = child.withoutWrappers(await poll());
    if (!(await meter.isOverCap(members))) return false;
    if (!command.outlivesChildren) return true;
    for (const { pid } of chooseVictims(members, -meter.headroomBytes())) sendSignal(pid, "SIGKILL");
    hasKilled = true;
    return false;
  }

  return {
    child,
    isOutOfMemory,
    pace: (pollMs) => Math.min(Math.max(meter.headroomBytes() / FAST_BYTES_PER_MS, pollMs / 2), pollMs * 2),
    async stop(graceMs) {
      try {
        // One that outgrows the cap during its grace loses the rest of it.
        return (await reap(search, graceMs, meter.isOverCap)).isClean;
      } finally {
        neighbours.claim([]);
        await child.release();
      }
    },
    conclude: (ending) => ({
      ending: hasKilled ? judgeKill(ending, command, child.exitCode()) : ending,
      peakBytes: meter.peakBytes(),
    }),
  };
}

async function start(command: Command, runId: string, bubblewrap: string | null): Promise<WrappedChild> {
  if (bubblewrap === null)
    return {
      ...(await spawnCommand(command, runId)),
      withoutWrappers: (rows) => rows,
      release: async () => {},
    };
  return spawnWrapped(command, runId, {
    argv: await isolate(bubblewrap, command),
    env: {},
    isIsolated: true,
  });
}
