import { execFile } from "node:child_process";
import { sumFootprints } from "./footprint.ts";
import type { ProcessRow, ProcessTable } from "./types.ts";

/** For macOS, which has no `/proc`. It runs on Linux too, where it is tested. */
export const psTable: ProcessTable = {
  pollMs: 1000,
  bootId: async () => (await ask("sysctl", ["-n", BOOT_ID])).trim(),
  newestPid: () => null,
  read: async (pids) => (pids.length === 0 ? [] : readRows(["-p", pids.join(",")])),
  scan: async (isWanted) => (await readRows(["-A"])).filter((row) => isWanted(row.pid)),
  withVariable,
  footprintBytes: async (rows) => sumFootprints(await listFootprints().catch(() => ""), rows),
};

const IS_LINUX = process.platform === "linux";
const BOOT_ID = IS_LINUX ? "kernel.random.boot_id" : "kern.bootsessionuuid";
const SHOW_ENVIRONMENT = IS_LINUX ? "e" : "-E";

async function readRows(selection: string[]): Promise<ProcessRow[]> {
  const columns = ["pid", "ppid", "pgid", "rss", "state", "lstart"].flatMap((name) => ["-o", `${name}=`]);
  return (await ask("ps", [...selection, ...columns])).split("\n").flatMap((line) => {
    const [pid, parent, group, rss, state, ...start] = line.trim().split(/\s+/);
    if (state === undefined || state.startsWith("Z")) return [];
    return {
      pid: Number(pid),
      startedAt: Date.parse(`${start.join(" ")} UTC`),
      parent: Number(parent),
      group: Number(group),
      // macOS prints no session id.
      session: Number(group),
      rssBytes: Number(rss) * 1024,
    };
  });
}

/** On macOS, the MEM of `top` is the physical footprint, which leaves out the system's shared libraries. */
function listFootprints(): Promise<string> {
  return IS_LINUX
    ? ask("ps", ["-A", "-o", "pid=", "-o", "pss="])
    : ask("top", ["-l", "1", "-stats", "pid,mem"]);
}

/** `ps` prints the environment after the arguments, and a mention in those proves nothing. */
async function withVariable(pids: readonly number[], variable: string): Promise<number[]> {
  const mentions = await countMentions(pids, variable, [SHOW_ENVIRONMENT]);
  const inArguments = await countMentions([...mentions.keys()], variable, []);
  return [...mentions].filter(([pid, count]) => count > (inArguments.get(pid) ?? 0)).map(([pid]) => pid);
}

async function countMentions(
  pids: readonly number[],
  word: string,
  flags: string[],
): Promise<Map<number, number>> {
  const counts = new Map<number, number>();
  if (pids.length === 0) return counts;
  const text = await ask("ps", [...flags, "-ww", "-p", pids.join(","), "-o", "pid=", "-o", "command="]);
  for (const line of text.split("\n")) {
    const [pid, ...words] = line.trim().split(" ");
    const count = words.filter((each) => each === word).length;
    if (count > 0) counts.set(Number(pid), count);
  }
  return counts;
}

function ask(program: string, args: string[]): Promise<string> {
  // A start time must read the same in every locale and time zone.
  const env = { PATH: "/bin:/usr/bin:/sbin:/usr/sbin", LC_ALL: "C", TZ: "UTC" };
  return new Promise((resolve, reject) => {
    execFile(program, args, { env, maxBuffer: Number.POSITIVE_INFINITY }, (error, stdout, stderr) => {
      const hasNoMatch = error?.code === 1 && stderr === "";
      if (error && !hasNoMatch) reject(error);
      else resolve(stdout);
    });
  });
}
