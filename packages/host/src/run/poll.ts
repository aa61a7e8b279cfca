import type { ProcessRow, ProcessTable } from "../process/types.ts";
import type { Family } from "./family.ts";

/** How much one poll may do on average. Together they keep a run within about 2% of a core. */
const PIDS_LISTED = 40;
const NEW_PIDS_TRIED = 12;
const MEMBERS_READ = 12;
const MOST_POLLS_PER_READING = 20;

/**
 * Gives the run's processes at a flat cost. Where the system tells which pids are new, a poll reads those
 * and the known members, and only now and then lists the whole machine. A very large run is read less often.
 * A poll that is passed over, or fails, gives none.
 */
export function createPoll(family: Family, table: ProcessTable): () => Promise<ProcessRow[]> {
  let untilListing = 0;
  let untilReading = 0;
  let lastPid: number | null = null;

  function find(): Promise<ProcessRow[]> {
    const previous = lastPid;
    const newest = table.newestPid();
    lastPid = newest;
    if (previous === null || newest === null || untilListing <= 0) {
      untilListing = family.strangerCount() / PIDS_LISTED + 5;
      return family.discover();
    }
    const count = Math.min(newest - previous, NEW_PIDS_TRIED);
    return family.refresh(Array.from({ length: count }, (_, index) => newest - index));
  }

  return async () => {
    untilListing--;
    if (--untilReading > 0) return [];
    const members = await find().catch(() => []);
    // `ps` costs the same whatever it is asked for.
    if (lastPid !== null) untilReading = Math.min(members.length / MEMBERS_READ, MOST_POLLS_PER_READING);
    return members;
  };
}
