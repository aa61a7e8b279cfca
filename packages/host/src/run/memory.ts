import type { Ending } from "@shonin/core/run/result";
import type { ProcessRow, ProcessTable } from "../process/types.ts";
import type { Command } from "./types.ts";

export type MemoryMeter = {
  isOverCap(members: readonly ProcessRow[]): Promise<boolean>;
  /** As of the last reading. */
  headroomBytes(): number;
  /** Null when the command ended before the second reading. The first is taken as it starts, and tells nothing. */
  peakBytes(): number | null;
};

/** Writing to a shared page copies it and leaves RSS as it was, so what is shared is measured again. */
const READINGS_PER_CONFIRMATION = 20;
const KILLED = 137;

/** RSS is cheap, but counts a shared page once for each process. Only its footprint can put a run over its cap. */
export function createMemoryMeter(capBytes: number, table: ProcessTable): MemoryMeter {
  let peak = 0;
  let readings = 0;
  let latest = capBytes;
  let overcount = 0;
  let readingsLeft = 0;

  async function measure(members: readonly ProcessRow[]): Promise<number> {
    const rss = members.reduce((sum, row) => sum + row.rssBytes, 0);
    readingsLeft--;
    if (rss <= capBytes) return rss;
    if (readingsLeft > 0 && rss - overcount <= capBytes) return rss - overcount;
    const footprint = await table.footprintBytes(members);
    overcount = rss - footprint;
    readingsLeft = READINGS_PER_CONFIRMATION;
    return footprint;
  }

  return {
    async isOverCap(members: readonly ProcessRow[]): Promise<boolean> {
      const bytes = await measure(members);
      if (members.length > 0) latest = bytes;
      if (++readings > 1 || bytes > capBytes) peak = Math.max(peak, bytes);
      return bytes > capBytes;
    },
    headroomBytes: () => capBytes - latest,
    peakBytes: () => peak || null,
  };
}

/** The largest processes, as many as it takes to free that much. */
export function chooseVictims(members: readonly ProcessRow[], excessBytes: number): ProcessRow[] {
  let left = excessBytes;
  return members
    .toSorted((a, b) => b.rssBytes - a.rssBytes)
    .filter(({ rssBytes }) => {
      const isNeeded = left > 0;
      left -= rssBytes;
      return isNeeded;
    });
}

/** A kill for memory comes before the clock and the exit code: a parent whose child was killed often exits 0. */
export function judgeKill(ending: Ending, { outlivesChildren }: Command, exitCode: number | null): Ending {
  if (ending === "cancelled") return ending;
  if (!outlivesChildren) return "out_of_memory";
  return ending === "exited" && exitCode === KILLED ? "out_of_memory" : ending;
}
