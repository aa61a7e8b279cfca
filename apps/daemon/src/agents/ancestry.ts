import { type Ancestor, assumed } from "@shonin/core/guard/ancestry";
import { readAncestry } from "@shonin/host/ancestry/ancestry";
import { describeProcess } from "@shonin/host/ancestry/describe";
import { oldestFirst } from "@shonin/host/process/age";
import { processTable } from "@shonin/host/process/table";

export type AncestryTracker = {
  onSpawn(pid: number): void;
  /** The agent and what is above it, with the pids that the agent sees. */
  ancestry(): Promise<Ancestor[]>;
};

/** What containment puts between the process that is spawned and the agent. */
const WRAPPERS = new Set(["bwrap", "sh"]);

export function trackAncestry(agentName: string): AncestryTracker {
  let spawned = 0;
  let agent: Promise<number> | undefined;
  return {
    onSpawn(pid) {
      spawned = pid;
    },
    async ancestry() {
      agent ??= findAgent(spawned);
      const [first, ...above] = readAncestry(await agent);
      // Rejecting grants nothing, so the command does not run unchecked.
      if (!first) throw new Error("The agent's process is gone.");
      // Its file may have any name, such as a version number, and the rule should be the same everywhere.
      const byName = first.name === agentName ? [] : [assumed("agent", agentName)];
      return [{ ...first, role: "agent" }, ...byName, ...above];
    },
  };
}

async function findAgent(spawned: number): Promise<number> {
  const rows = (await processTable.scan(() => true)).sort(oldestFirst);
  let pid = spawned;
  while (WRAPPERS.has(describeProcess(pid)?.name ?? "")) {
    const child = rows.find(({ parent }) => parent === pid);
    if (!child) break;
    pid = child.pid;
  }
  return pid;
}
