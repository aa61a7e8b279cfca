import { closeSync, openSync, readdirSync, readSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../files/error-code.ts";
import type { ProcessRow, ProcessTable } from "./types.ts";

/** Linux's `/proc`. Only `stat` is read synchronously: the other files wait for the process's memory lock. */
export const procTable: ProcessTable = {
  pollMs: 100,
  bootId: async () => (await readFile("/proc/sys/kernel/random/boot_id", "utf8")).trim(),
  newestPid,
  read: async (pids) => pids.flatMap(readRow),
  scan: async (isWanted) => listPids().filter(isWanted).flatMap(readRow),
  withVariable,
  footprintBytes,
};

/** Field numbers, as proc_pid_stat(5) gives them. */
const STAT = {
  state: 3,
  parent: 4,
  group: 5,
  session: 6,
  threads: 20,
  startedAt: 22,
  rssPages: 24,
  exitSignal: 38,
};
const EXEC_MS = 10;
const smallBuffer = Buffer.alloc(2048);
let pageBytes: number | undefined;

function listPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

function readRow(pid: number): ProcessRow[] {
  const fields = readStat(pid);
  if (fields === null) return [];
  const field = (name: keyof typeof STAT): number => Number(fields[STAT[name] - STAT.state]);
  // A process whose main thread has ended reads as a zombie while its other threads run on.
  if ((fields[0] === "Z" || fields[0] === "X") && field("threads") <= 1) return [];
  // A thread can be opened by its id too, and shows its whole process's memory.
  if (field("exitSignal") === -1) return [];
  pageBytes ??= measurePage();
  return [
    {
      pid,
      startedAt: field("startedAt"),
      parent: field("parent"),
      group: field("group"),
      session: field("session"),
      rssBytes: field("rssPages") * pageBytes,
    },
  ];
}

/** The fields after the name, which may itself hold spaces and brackets. */
function readStat(pid: number): string[] | null {
  try {
    const text = readSmall(`/proc/${pid}/stat`);
    return text.slice(text.lastIndexOf(")") + 2).split(" ", STAT.exitSignal);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ESRCH", "EACCES", "EPERM")) return null;
    throw error;
  }
}

function newestPid(): number | null {
  try {
    return Number(readSmall("/proc/loadavg").split(" ")[4]) || null;
  } catch {
    return null;
  }
}

function readSmall(path: string): string {
  const file = openSync(path, "r");
  try {
    return smallBuffer.toString("latin1", 0, readSync(file, smallBuffer));
  } finally {
    closeSync(file);
  }
}

/** Node has no call for the page size, which is 16 or 64 KiB on some ARM machines. */
function measurePage(): number {
  const pages = Number(readStat(process.pid)?.[STAT.rssPages - STAT.state]);
  return 2 ** Math.round(Math.log2(process.memoryUsage.rss() / pages));
}

async function withVariable(pids: readonly number[], variable: string): Promise<number[]> {
  const found: number[] = [];
  const blank: number[] = [];
  const inspect = async (pid: number): Promise<boolean> => {
    const environment = await readFile(`/proc/${pid}/environ`, "latin1").catch(() => null);
    if (environment?.split("\0").includes(variable)) found.push(pid);
    return environment !== "";
  };
  for (const pid of pids) if (!(await inspect(pid))) blank.push(pid);
  // An environment reads as empty in the middle of an exec.
  if (blank.length > 0) await sleep(EXEC_MS);
  for (const pid of blank) await inspect(pid);
  return found;
}

async function footprintBytes(rows: readonly ProcessRow[]): Promise<number> {
  let sum = 0;
  for (const row of rows) sum += await proportionalBytes(row);
  return sum;
}

async function proportionalBytes({ pid, rssBytes }: ProcessRow): Promise<number> {
  const rollup = await readFile(`/proc/${pid}/smaps_rollup`, "latin1").catch(() => "");
  const kibibytes = /^Pss:\s+(\d+)/m.exec(rollup)?.[1];
  if (kibibytes !== undefined) return Number(kibibytes) * 1024;
  return Math.min(rssBytes, readRow(pid)[0]?.rssBytes ?? 0);
}
