import { commandLine } from "@shonin/host/leftovers/command-line";
import { processTable } from "@shonin/host/process/table";
import type { ProcessRow } from "@shonin/host/process/types";
import { sendSignal } from "@shonin/host/run/reap";

/**
 * Does what the terminal would, had the command not been given a session of its own: sends INT to its
 * process group. False if there is no command yet.
 */
export async function interruptCommand(): Promise<boolean> {
  const rows = await processTable.scan(() => true);
  const childrenOf = ({ pid }: { pid: number }): ProcessRow[] => rows.filter(({ parent }) => parent === pid);
  const spawned = childrenOf(process).find(({ pid, session }) => session === pid);
  if (!spawned) return false;

  // Bubblewrap and the namespace's first process would die of it, before the command's handler ran.
  const isWrapped = /^\S*\/bwrap .* --as-pid-1 /.test(await commandLine(spawned.pid));
  const descendants = isWrapped ? childrenOf(spawned).flatMap(childrenOf) : [spawned];
  for (const row of descendants) descendants.push(...childrenOf(row));
  for (const { pid, group } of descendants) if (group === descendants[0]?.group) sendSignal(pid, "SIGINT");
  return descendants.length > 0;
}
