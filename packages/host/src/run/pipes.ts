import { closeSync, constants, openSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { execa } from "execa";

export type Pipe = { reader: Readable; writeFd: number };
export type Pipes = { stdout: Pipe; stderr: Pipe };

/**
 * Node's "pipes" are sockets, and on Linux a script that writes `> /dev/stderr` fails on a socket.
 * These are real ones. Null where sockets do as well, or will have to.
 */
export async function openPipes(): Promise<Pipes | null> {
  if (process.platform !== "linux") return null;
  const folder = await mkdtemp(join(tmpdir(), "shonin-pipes-")).catch(() => null);
  if (folder === null) return null;
  try {
    const { failed } = await execa("mkfifo", ["stdout", "stderr"], { cwd: folder, reject: false });
    if (failed) return null;
    return { stdout: openPipe(join(folder, "stdout")), stderr: openPipe(join(folder, "stderr")) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A reader sees the end only when every copy of the writing end is closed, ours included. */
export function closeWriters(pipes: Pipes): void {
  closeSync(pipes.stdout.writeFd);
  closeSync(pipes.stderr.writeFd);
}

function openPipe(path: string): Pipe {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writeFd = openSync(path, constants.O_WRONLY);
  // A failed read closes the stream, which is all that its consumer needs to know.
  return { reader: new Socket({ fd, readable: true, writable: false }).on("error", () => {}), writeFd };
}
