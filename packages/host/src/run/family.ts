import type { ProcessId, ProcessRow, ProcessTable } from "../process/types.ts";
import type { LedgerEntry } from "./ledger.ts";
import { RUN_VARIABLE } from "./marker.ts";
import { type Neighbours, noNeighbours } from "./neighbours.ts";

/** The processes that provably belong to one run. Each search gives those now alive; run one at a time. */
export type Family = {
  /** Call it before the spawn. What is alive by then is never ours. */
  ruleOutExisting(): Promise<void>;
  /** Names the command, just spawned as the leader of a new session. */
  setLeader(pid: number): void;
  /** Reads only the known members and these pids. */
  refresh(newPids: readonly number[]): Promise<ProcessRow[]>;
  /** Lists the machine, and reads all but the known strangers. */
  discover(): Promise<ProcessRow[]>;
  /** Reads every process, since a stranger's pid may have come round to one of ours. */
  sweep(): Promise<ProcessRow[]>;
  strangerCount(): number;
};

type StartTimes = Map<number, number>;

export function createFamily(
  entry: LedgerEntry,
  table: ProcessTable,
  neighbours: Neighbours = noNeighbours,
): Family {
  let members = startTimes(entry.remembered);
  let strangers: StartTimes = new Map();
  let leader: number | undefined;
  let leaderMisses = 0;

  async function judge(rows: ProcessRow[]): Promise<ProcessRow[]> {
    const candidates = rows.filter((row) => row.pid !== process.pid && !isIn(strangers, row));
    const known = candidates.filter((row) => isIn(members, row) || row.session === leader);
    const ours = withRelatives(known, candidates, members);
    const unexplained = candidates
      .filter((row) => !ours.has(row) && !neighbours.has(row))
      .map((row) => row.pid);
    const marked = new Set(await table.withVariable(unexplained, `${RUN_VARIABLE}=${entry.runId}`));
    const proven = candidates.filter((row) => ours.has(row) || marked.has(row.pid));
    const found = marked.size === 0 ? [...ours] : [...withRelatives(proven, candidates, members)];
    entry.remember(found.filter((row) => !isIn(members, row)));
    members = startTimes(found);
    neighbours.claim(found);
    return found;
  }

  // Only a whole listing can name a stranger: a partial one may lack the parent that would prove it ours.
  async function search(isThorough: boolean): Promise<ProcessRow[]> {
    const skipped: StartTimes = new Map();
    const rows = await table.scan((pid) => {
      const startedAt =
        isThorough || members.has(pid) ? undefined : (strangers.get(pid) ?? neighbours.startOf(pid));
      if (startedAt !== undefined) skipped.set(pid, startedAt);
      return startedAt === undefined;
    });
    const found = await judge(rows);
    strangers = skipped;
    for (const row of rows) if (!isIn(members, row)) strangers.set(row.pid, row.startedAt);
    // An empty session's id can be reused. One search can miss a process that forks and exits, so it takes two.
    leaderMisses = found.some((row) => row.session === leader) ? 0 : leaderMisses + 1;
    if (leaderMisses >= 2) leader = undefined;
    return found;
  }

  return {
    async ruleOutExisting(): Promise<void> {
      strangers = startTimes(await table.scan(() => true));
    },
    setLeader(pid: number): void {
      leader = pid;
      strangers.delete(pid);
    },
    async refresh(newPids: readonly number[]): Promise<ProcessRow[]> {
      const unknown = newPids.filter((pid) => neighbours.startOf(pid) === undefined);
      return judge(await table.read([...new Set([...members.keys(), ...unknown])]));
    },
    discover: () => search(false),
    sweep: () => search(true),
    strangerCount: () => strangers.size,
  };
}

/**
 * Adds the children of proven processes, and those who share a session that one of ours began.
 * Any other session proves nothing: a terminal multiplexer can carry our marker into the user's own.
 */
function withRelatives(proven: ProcessRow[], candidates: ProcessRow[], earlier: StartTimes): Set<ProcessRow> {
  const found = new Set(proven);
  const byPid = new Map(candidates.map((row) => [row.pid, row]));
  const sessions = new Set<number>();
  for (const member of found) {
    const founder = byPid.get(member.session);
    if (founder ? found.has(founder) : earlier.has(member.session)) sessions.add(member.session);
    for (const row of candidates) if (row.parent === member.pid || sessions.has(row.session)) found.add(row);
  }
  return found;
}

function startTimes(processes: readonly ProcessId[]): StartTimes {
  return new Map(processes.map(({ pid, startedAt }) => [pid, startedAt]));
}

function isIn(times: StartTimes, { pid, startedAt }: ProcessId): boolean {
  return times.get(pid) === startedAt;
}
