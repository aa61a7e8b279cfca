import { randomUUID } from "node:crypto";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../files/error-code.ts";
import { currentOwner, isLive, parseOwner } from "../process/owner.ts";

export type Lock = { release(): Promise<void> };

const TAKEOVER_TRIES = 200;
const TAKEOVER_PAUSE_MS = 10;

/** Takes an exclusive lock, or throws `LockHeldError`. A lock whose holder is gone is taken over. */
export async function acquireLock(path: string): Promise<Lock> {
  const text = `${JSON.stringify(await currentOwner())}\n`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  for (let tries = 1; !(await create(path, text)); tries++) {
    const found = await read(path);
    const holder = await liveHolder(found);
    if (holder !== null) throw new LockHeldError(path, holder);
    try {
      await removeStale(path, found);
    } catch (error) {
      if (!(error instanceof LockHeldError) || tries >= TAKEOVER_TRIES) throw error;
      await sleep(TAKEOVER_PAUSE_MS);
    }
  }
  let released: Promise<void> | undefined;
  return { release: () => (released ??= removeIfUnchanged(path, text)) };
}

/** The pid of the live process that holds the lock, if there is one. */
export async function lockHolder(path: string): Promise<number | null> {
  return liveHolder(await read(path));
}

export class LockHeldError extends Error {
  override readonly name = "LockHeldError";
  readonly pid: number;

  constructor(path: string, pid: number) {
    super(`${path} is held by process ${pid}, which is still running. Stop it, or use another SHONIN_HOME.`);
    this.pid = pid;
  }
}

/** A link appears with its whole text, so an empty or garbled lock is never one that is being written. */
async function create(path: string, text: string): Promise<boolean> {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, text);
    await link(draft, path);
    return true;
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false;
    throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

/**
 * Two processes can judge one lock stale, and the slower would remove the faster's new lock.
 * So removal has a lock of its own, which a crash leaves stale in the same way.
 */
async function removeStale(path: string, stale: string | null): Promise<void> {
  if (stale === null) return;
  const takeover = await acquireLock(`${path}.takeover`);
  try {
    await removeIfUnchanged(path, stale);
  } finally {
    await takeover.release();
  }
}

async function removeIfUnchanged(path: string, text: string): Promise<void> {
  if ((await read(path)) === text) await rm(path, { force: true });
}

async function liveHolder(text: string | null): Promise<number | null> {
  const owner = text === null ? null : parseOwner(text);
  return owner && (await isLive(owner)) ? owner.pid : null;
}

async function read(path: string): Promise<string | null> {
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    if (hasCode(error, "ENOENT")) return null;
    throw error;
  }
}
