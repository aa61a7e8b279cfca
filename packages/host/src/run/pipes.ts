import { closeSync, constants, fchownSync, openSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { execa } from "execa";
import type { User } from "./types.ts";

export type Pipe = { reader: Readable; writeFd: number };
export type Pipes = { stdout: Pipe; stderr: Pipe };

type Ends = { readFd: number; writeFd: number };

// Starting mkfifo costs a daemon as much as starting the command does, so one start serves eight runs.
const BATCH = 16;
const stock: Ends[] = [];
let restocking: Promise<boolean> | null = null;

/**
 * Node's "pipes" are sockets, and on Linux a script that writes `> /dev/stderr` fails on a socket.
 * These are real ones. Null where sockets do as well, or will have to.
 */
export async function openPipes(writer?: User): Promise<Pipes | null> {
  if (process.platform !== "linux") return null;
  while (stock.length === 0) {
    restocking ??= restock().finally(() => {
      restocking = null;
    });
    if (!(await restocking)) return null;
  }
  const taken = stock.splice(0, 2);
  // Writing to /dev/stderr opens the pipe anew, which only its owner may.
  if (writer) for (const { writeFd } of taken) fchownSync(writeFd, writer.uid, writer.gid);
  const [stdout, stderr] = taken.map(toPipe);
  return stdout && stderr ? { stdout, stderr } : null;
}

/** A reader sees the end only when every copy of the writing end is closed, ours included. */
export function closeWriters(pipes: Pipes): void {
  closeSync(pipes.stdout.writeFd);
  closeSync(pipes.stderr.writeFd);
}

async function restock(): Promise<boolean> {
  const folder = await mkdtemp(join(tmpdir(), "shonin-pipes-")).catch(() => null);
  if (folder === null) return false;
  const paths = Array.from({ length: BATCH }, (_, index) => join(folder, String(index)));
  try {
    const { failed } = await execa("mkfifo", paths, { reject: false });
    if (!failed) stock.push(...paths.map(openEnds));
    return !failed;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function openEnds(path: string): Ends {
  const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return { readFd, writeFd: openSync(path, constants.O_WRONLY) };
}

function toPipe({ readFd, writeFd }: Ends): Pipe {
  // A failed read closes the stream, which is all that its consumer needs to know.
  return {
    reader: new Socket({ fd: readFd, readable: true, writable: false }).on("error", () => {}),
    writeFd,
  };
}
