import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { lockHolder } from "@shonin/host/lock/lock";

export type LocalDaemon = { url: string; pid: number; version: string; token: string };

/** A crash leaves daemon.json behind, and any program may have that port by now. Only the lock's holder counts. */
export async function findDaemon(home: string): Promise<LocalDaemon | null> {
  const holder = await daemonPid(home);
  if (holder === null) return null;
  try {
    const { url, pid, version } = JSON.parse(await readFile(join(home, "daemon.json"), "utf8"));
    const token = (await readFile(join(home, "token"), "utf8")).trim();
    return pid === holder ? { url, pid, version, token } : null;
  } catch {
    return null;
  }
}

export function daemonPid(home: string): Promise<number | null> {
  return lockHolder(join(home, "daemon.lock"));
}
