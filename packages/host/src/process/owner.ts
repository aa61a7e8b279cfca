import { randomUUID } from "node:crypto";
import { processTable } from "./table.ts";
import type { ProcessId } from "./types.ts";

/** Who holds a lock or a run, in a form that can be checked after a crash or a reboot. */
export type Owner = ProcessId & { bootId: string; nonce: string };

// A `bun --watch` reload keeps the pid and the start time. Only this tells the new program from the old.
const NONCE = randomUUID();
let self: Owner | undefined;

export async function currentOwner(): Promise<Owner> {
  if (self) return self;
  const [row] = await processTable.read([process.pid]);
  if (!row) throw new Error(`Expected this process, ${process.pid}, in the process table. Is /proc mounted?`);
  self = { pid: row.pid, startedAt: row.startedAt, bootId: await processTable.bootId(), nonce: NONCE };
  return self;
}

export async function isLive(owner: Owner): Promise<boolean> {
  if (owner.pid === process.pid) return owner.nonce === NONCE;
  if (owner.bootId !== (await currentOwner()).bootId) return false;
  const [row] = await processTable.read([owner.pid]);
  return row?.startedAt === owner.startedAt;
}

/** Null for anything garbled. Written without zod, which would slow the CLI's start. */
export function parseOwner(text: string): Owner | null {
  try {
    const { pid, startedAt, bootId, nonce } = JSON.parse(text);
    const hasProcess = Number.isSafeInteger(pid) && pid > 0 && typeof startedAt === "number";
    if (!hasProcess || typeof bootId !== "string" || typeof nonce !== "string") return null;
    return { pid, startedAt, bootId, nonce };
  } catch {
    return null;
  }
}
