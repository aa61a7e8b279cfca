import { randomUUID } from "node:crypto";
import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { hasCode } from "../files/error-code.ts";
import { currentOwner, isLive, parseOwner } from "../process/owner.ts";
import type { ProcessId } from "../process/types.ts";

export type LedgerEntry = {
  runId: string;
  /** What an earlier owner had seen of the run. */
  remembered: readonly ProcessId[];
  remember(processes: readonly ProcessId[]): void;
  remove(): Promise<void>;
};

export type Ledger = {
  /** Call it before the spawn: the run's id is then enough to find a process whose pid was never recorded. */
  add(): Promise<LedgerEntry>;
  abandoned(): Promise<LedgerEntry[]>;
};

/** One file for each run in progress: a line for its owner, then `pid startedAt` for each process seen. */
export async function openLedger(folder: string): Promise<Ledger> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return { add: () => add(folder), abandoned: () => abandoned(folder) };
}

async function add(folder: string): Promise<LedgerEntry> {
  const runId = randomUUID();
  const path = join(folder, `${runId}.run`);
  const draft = `${path}.tmp`;
  try {
    // Every start waits for this. It skips `writeFileAtomic`'s fsync, as an entry means nothing after a reboot.
    writeFileSync(draft, `${JSON.stringify(await currentOwner())}\n`, { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  return toEntry(path, runId, []);
}

async function abandoned(folder: string): Promise<LedgerEntry[]> {
  const { bootId } = await currentOwner();
  const entries: LedgerEntry[] = [];
  for (const name of await readdir(folder)) {
    const runId = /^([0-9a-f-]{36})\.run$/.exec(name)?.[1];
    if (runId === undefined) continue;
    const path = join(folder, name);
    const [first = "", ...rest] = await readLines(path);
    const owner = parseOwner(first);
    // After a reboot nothing is left, and a pid with its start time can name a stranger.
    if (owner?.bootId !== bootId) await rm(path, { force: true });
    else if (!(await isLive(owner))) entries.push(toEntry(path, runId, rest.flatMap(parseProcess)));
  }
  return entries;
}

function toEntry(path: string, runId: string, remembered: ProcessId[]): LedgerEntry {
  return {
    runId,
    remembered,
    remember: (processes) => append(path, processes),
    remove: () => rm(path, { force: true }),
  };
}

function append(path: string, processes: readonly ProcessId[]): void {
  if (processes.length === 0) return;
  const lines = processes.map(({ pid, startedAt }) => `${pid} ${startedAt}\n`).join("");
  try {
    appendFileSync(path, lines);
  } catch {
    // A full disk must not stop the watch. These lines matter only after a crash, and the marker remains.
  }
}

async function readLines(path: string): Promise<string[]> {
  try {
    return (await readFile(path, "utf8")).split("\n");
  } catch (error) {
    if (hasCode(error, "ENOENT")) return [];
    throw error;
  }
}

function parseProcess(line: string): ProcessId[] {
  const match = /^(\d+) (\d+)$/.exec(line);
  return match ? [{ pid: Number(match[1]), startedAt: Number(match[2]) }] : [];
}
