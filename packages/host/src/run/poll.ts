import type { ProcessRow } from "../process/types.ts";
import type { Family } from "./family.ts";

/** How much one poll may list and read on average. Each is worth about half a percent of a core. */
const PIDS_LISTED = 500;
const MEMBERS_READ = 25;

/**
 * Gives the run's processes at a flat cost. On a crowded machine new processes are looked for less often,
 * and a very large run is read less often. A poll that is passed over, or fails, gives none.
 */
export function createPoll(family: Family): () => Promise<ProcessRow[]> {
  let untilDiscovery = 0;
  let untilReading = 0;
  return async () => {
    untilDiscovery--;
    if (--untilReading > 0) return [];
    const isDiscovery = untilDiscovery <= 0;
    const members = await (isDiscovery ? family.discover() : family.refresh()).catch(() => []);
    if (isDiscovery) untilDiscovery = Math.round(family.strangerCount() / PIDS_LISTED);
    untilReading = Math.round(members.length / MEMBERS_READ);
    return members;
  };
}
