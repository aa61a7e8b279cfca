import { processTable } from "../process/table.ts";
import type { ProcessTable } from "../process/types.ts";
import { createFamily } from "./family.ts";
import { type Ledger, openLedger } from "./ledger.ts";
import { reap } from "./reap.ts";
import type { Durations, Runner } from "./types.ts";
import { runWatched } from "./watchdog.ts";

export type { Runner };

export type RunnerOptions = Partial<Durations> & {
  /** The folder that records this install's runs. It is created if need be. */
  ledger: string;
  table?: ProcessTable;
};

export async function createRunner(options: RunnerOptions): Promise<Runner> {
  const { table = processTable, pollMs = table.pollMs, graceMs = 5000, drainMs = 500 } = options;
  const durations = { pollMs, graceMs, drainMs };
  const ledger = await openLedger(options.ledger);
  return {
    containment: { backend: "watchdog", isIsolated: false, shortfalls: [] },
    run: (command, limits) => runWatched(command, limits, { ledger, table, durations }),
    reapStale: () => reapStale(ledger, table, durations),
  };
}

async function reapStale(ledger: Ledger, table: ProcessTable, { graceMs }: Durations): Promise<number> {
  const counts = (await ledger.abandoned()).map(async (entry) => {
    const { ended, isClean } = await reap(createFamily(entry, table), graceMs);
    if (isClean) await entry.remove();
    return ended;
  });
  return (await Promise.all(counts)).reduce((sum, count) => sum + count, 0);
}
