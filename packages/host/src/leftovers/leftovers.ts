import { processTable as table } from "../process/table.ts";
import type { ProcessRow } from "../process/types.ts";
import { createFamily, type Family } from "../run/family.ts";
import { RUN_VARIABLE } from "../run/marker.ts";
import { reap } from "../run/reap.ts";
import { commandLine } from "./command-line.ts";
import { AGENT_PID_VARIABLE, type Caller, findSpared } from "./spare.ts";

export type Leftover = { pid: number; command: string };
export type Leftovers = { ended: Leftover[]; survivors: Leftover[] };

const GRACE_MS = 2000;

/** From inside a run, ends what its finished shell calls left running. */
export async function endLeftovers(runId: string): Promise<Leftovers> {
  const marker = `${RUN_VARIABLE}=${runId}`;
  const [caller, family] = await Promise.all([findCaller(), familyOf(runId, marker)]);
  const seen = new Map<number, Leftover>();
  let alive: ProcessRow[] = [];

  async function withoutSpared(members: ProcessRow[]): Promise<ProcessRow[]> {
    const spared = await findSpared(members, caller, marker, table);
    const found = members.filter(({ pid }) => !spared.has(pid));
    for (const { pid } of found) if (!seen.has(pid)) seen.set(pid, { pid, command: await commandLine(pid) });
    // The reading above takes time, in which a pid could pass to a stranger.
    alive = (await table.read(found.map(({ pid }) => pid))).filter((now) =>
      found.some(({ pid, startedAt }) => pid === now.pid && startedAt === now.startedAt),
    );
    return alive;
  }

  await reap(
    {
      ...family,
      sweep: async () => withoutSpared(await family.sweep()),
      discover: async () => withoutSpared(await family.discover()),
    },
    GRACE_MS,
  );
  const isAlive = ({ pid }: Leftover): boolean => alive.some((row) => row.pid === pid);
  const all = [...seen.values()];
  return { ended: all.filter((each) => !isAlive(each)), survivors: all.filter(isAlive) };
}

/** If pid 1 has the marker, the run began this PID namespace, and everything in sight descends from it. */
async function familyOf(runId: string, marker: string): Promise<Family> {
  const remembered = await table.read(await table.withVariable([1], marker));
  return createFamily({ runId, remembered, remember: () => {}, remove: async () => {} }, table);
}

async function findCaller(): Promise<Caller> {
  const rows = new Map((await table.scan(() => true)).map((row) => [row.pid, row]));
  const self = rows.get(process.pid);
  if (!self)
    throw new Error(`Expected this process, ${process.pid}, in the process table. Is /proc mounted?`);
  const ancestors: ProcessRow[] = [];
  for (let row = rows.get(self.parent); row && !ancestors.includes(row); row = rows.get(row.parent)) {
    ancestors.push(row);
  }
  return { self, ancestors, agentPid: process.env[AGENT_PID_VARIABLE] };
}
