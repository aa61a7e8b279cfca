import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { GitResult } from "./run.ts";

// Git holds a ref's lock for moments, and does not record who took it.
const STALE_MS = 5000;
const ATTEMPTS = 6;

const queues = new Map<string, Promise<unknown>>();

/** Runs `work` after all earlier work of this process under the same key. */
export function inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
  const result = (queues.get(key) ?? Promise.resolve()).then(work);
  const release = (): void => {
    if (queues.get(key) === tail) queues.delete(key);
  };
  const tail = result.then(release, release);
  queues.set(key, tail);
  return result;
}

/** Runs a change of refs again when another process got there first, or died holding a lock. */
export async function despiteLocks(gitDir: string, run: () => Promise<GitResult>): Promise<GitResult> {
  for (let attempt = 1; ; attempt++) {
    const result = await run();
    const wasLockedOut = /\.lock': File exists|cannot lock ref|unable to update local ref/.test(
      result.stderr,
    );
    if (result.ok || !wasLockedOut || attempt === ATTEMPTS) return result;
    await Promise.all((await findLocks(gitDir)).map(outwait));
  }
}

async function findLocks(gitDir: string): Promise<string[]> {
  const refs = await readdir(join(gitDir, "refs"), { recursive: true }).catch(() => []);
  const names = [...(await readdir(gitDir)), ...refs.map((name) => join("refs", name))];
  return names.filter((name) => name.endsWith(".lock")).map((name) => join(gitDir, name));
}

async function outwait(lock: string): Promise<void> {
  for (;;) {
    const stats = await stat(lock).catch(() => null);
    if (stats === null) return;
    if (Math.abs(Date.now() - stats.mtimeMs) > STALE_MS) return rm(lock, { force: true });
    await sleep(50);
  }
}
