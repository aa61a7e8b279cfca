import { processTable } from "../process/table.ts";
import type { ProcessId, ProcessRow } from "../process/types.ts";
import { reap } from "../run/reap.ts";
import { treeOf } from "./census.ts";
import { commandLine } from "./command-line.ts";
import type { Leftover, Leftovers } from "./leftovers.ts";

const GRACE_MS = 2000;

/** Ends these and their descendants. A pid that now has another start time is a stranger's, and is left. */
export async function endOrphans(chosen: (ProcessId & Leftover)[]): Promise<Leftovers> {
  const known = new Map(chosen.map(({ pid, startedAt, command }) => [keyOf({ pid, startedAt }), command]));
  const seen = new Map<string, Leftover>();
  let alive: ProcessRow[] = [];

  async function discover(): Promise<ProcessRow[]> {
    const rows = (await processTable.scan(() => true)).sort((a, b) => a.pid - b.pid);
    const found = new Set(rows.filter((row) => known.has(keyOf(row))).flatMap((row) => treeOf(row, rows)));
    for (const row of found) {
      const command = known.get(keyOf(row)) ?? (await commandLine(row.pid));
      known.set(keyOf(row), command);
      seen.set(keyOf(row), { pid: row.pid, command });
    }
    // The reading above takes time, in which a pid could pass to a stranger.
    alive = (await processTable.read([...found].map(({ pid }) => pid))).filter((row) =>
      known.has(keyOf(row)),
    );
    return alive;
  }

  await reap({ discover, sweep: discover }, GRACE_MS);
  const survivors = alive.flatMap((row) => seen.get(keyOf(row)) ?? []);
  return { ended: [...seen.values()].filter((each) => !survivors.includes(each)), survivors };
}

function keyOf({ pid, startedAt }: ProcessId): string {
  return `${pid}@${startedAt}`;
}
