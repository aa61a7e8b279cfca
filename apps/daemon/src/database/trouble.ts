import { statfs } from "node:fs/promises";
import { rootCause } from "../logger.ts";

/** A failure of what the daemon stands on, which passes without anything being wrong with the request. */
export type Trouble = {
  kind: "unreachable" | "stalled" | "failing" | "read_only" | "disk_full";
  message: string;
};

/** Room for a checkpoint and the next segment of the write-ahead log. */
const leastFreeBytes = 16 * 1024 ** 2;

// SQLSTATEs, the driver's own codes, and the socket's.
const unreachableCodes =
  /^(08...|57P0[1-3]|53300|CONNECT(ION)?_\w+|ECONN\w+|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN)$/;

export const readOnly: Trouble = {
  kind: "read_only",
  message: "The database is read-only. Point SHONIN_DATABASE_URL at the primary, or allow writes.",
};

export function troubleOf(error: unknown): Trouble | null {
  const cause = rootCause(error);
  const code = "code" in cause ? String(cause.code) : "";
  if (["53100", "ENOSPC", "EDQUOT"].includes(code) || cause.message.includes("No space left on device"))
    return diskFull(cause.message);
  if (code === "25006") return readOnly;
  return unreachableCodes.test(code) ? unreachable(cause.message || code) : null;
}

/** Whether the same query may work later: after an outage, a deadlock, a timeout, or a lost session. */
export function isPassing(error: unknown): boolean {
  const cause = rootCause(error);
  const code = "code" in cause ? String(cause.code) : "";
  const isConflict = /^(40...|53...|55P03|57...|25P03)$/.test(code);
  // Drizzle wraps what a query throws. Anything else that finds the disk full is the job's own trouble.
  return isConflict || unreachableCodes.test(code) || (cause !== error && troubleOf(error) !== null);
}

export function unreachable(reason: string): Trouble {
  const message = `The database does not answer (${reason}). Check that it is running, and try again.`;
  return { kind: "unreachable", message };
}

/** Null while the disk that holds `folder` has room for the embedded database to go on. */
export async function lackOfSpace(folder: string): Promise<Trouble | null> {
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= leastFreeBytes) return null;
  return diskFull(`${folder} has less than ${leastFreeBytes / 1024 ** 2} MB free`);
}

function diskFull(reason: string): Trouble {
  return { kind: "disk_full", message: `The disk is full (${reason}). Free some space, and try again.` };
}
