import type { ProcessTable } from "../process/types.ts";
import { createFamily } from "./family.ts";
import type { Ledger } from "./ledger.ts";
import { type Reaped, reap } from "./reap.ts";
import type { Systemd } from "./systemd/probe.ts";
import { type Slice, sliceOf } from "./systemd/slice.ts";

type Means = { table: ProcessTable; systemd: Systemd | null; graceMs: number };

/** A dead owner may have had another back end, so each of its runs is looked for in every way. */
export async function reapStale(ledger: Ledger, { table, systemd, graceMs }: Means): Promise<number> {
  const counts = (await ledger.abandoned()).map(async (entry) => {
    const inSlice = systemd ? [await reapSlice(sliceOf(systemd, entry.runId), graceMs)] : [];
    const results = [...inSlice, await reap(createFamily(entry, table), graceMs)];
    if (results.every(({ isClean }) => isClean)) await entry.remove();
    return results.map(({ ended }) => ended);
  });
  return (await Promise.all(counts)).flat().reduce((sum, count) => sum + count, 0);
}

async function reapSlice(slice: Slice, graceMs: number): Promise<Reaped> {
  const { ended } = await reap({ discover: slice.members, sweep: slice.members }, graceMs);
  const isClean = await slice.empty();
  if (isClean) await slice.remove();
  return { ended, isClean };
}
