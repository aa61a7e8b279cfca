import { oldestFirst } from "../process/age.ts";
import type { ProcessRow, ProcessTable } from "../process/types.ts";

export type Caller = {
  self: ProcessRow;
  ancestors: ProcessRow[];
  /** Claude Code's pid, which it puts in the environment of its shell calls and not of its MCP servers. */
  agentPid: string | undefined;
};

export const AGENT_PID_VARIABLE = "CLAUDE_PID";

/**
 * Those of a run's processes that are still at work: the agent, all that descends from it, and their sessions.
 * Each shell call has a session of its own, so what a finished call left is an orphan in a session without them.
 */
export async function findSpared(
  members: ProcessRow[],
  { self, ancestors, agentPid }: Caller,
  marker: string,
  table: ProcessTable,
): Promise<Set<number>> {
  // A namespace's init adopts the orphans, so descent from it means nothing.
  const rows = members.filter(({ pid }) => pid !== 1);
  // A caller that was put in the background has lost its ancestors, and the agent is then known by its age.
  const [agent] = rows.toSorted(oldestFirst);
  const named = new Set([agent?.pid, Number(agentPid), ...ancestors.map(({ pid }) => pid)]);
  if (agentPid) for (const pid of await startedOutsideShell(rows, marker, agentPid, table)) named.add(pid);

  // Where shell calls share the agent's session, it holds their leftovers too.
  const mixedSession = agent?.session === self.session ? self.session : null;
  const spared = new Set([self, ...rows.filter(({ pid }) => named.has(pid))]);
  for (const { pid, session } of spared) {
    for (const row of rows) {
      if (row.parent === pid || (row.session === session && session !== mixedSession)) spared.add(row);
    }
  }
  return new Set([1, ...[...spared].map(({ pid }) => pid)]);
}

/** Such as an MCP server's daemon. One whose environment is cleared or overwritten shows neither variable. */
async function startedOutsideShell(
  rows: ProcessRow[],
  marker: string,
  agentPid: string,
  table: ProcessTable,
): Promise<number[]> {
  const marked = await table.withVariable(
    rows.map(({ pid }) => pid),
    marker,
  );
  const fromShell = new Set(await table.withVariable(marked, `${AGENT_PID_VARIABLE}=${agentPid}`));
  return marked.filter((pid) => !fromShell.has(pid));
}
