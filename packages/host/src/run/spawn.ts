import { stat } from "node:fs/promises";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { execa, type Options, type ResultPromise } from "execa";
import { RUN_VARIABLE } from "./marker.ts";
import { closeWriters, openPipes, type Pipe, type Pipes } from "./pipes.ts";
import type { Command } from "./types.ts";

export type Child = {
  /** Also the id of its session and its process group. */
  pid: number;
  stdout: Readable;
  stderr: Readable;
  /** Settles when the command itself ends, whoever still holds its pipes. */
  exited: Promise<void>;
  exitCode(): number | null;
  closePipes(): void;
};

/** Starts a command in a session of its own, or throws an error that says why it cannot start. */
export async function spawnCommand(command: Command, runId: string): Promise<Child> {
  const pipes = await openPipes();
  let subprocess: ResultPromise<Options>;
  try {
    command.signal?.throwIfAborted();
    subprocess = launch(command, runId, pipes);
  } finally {
    if (pipes) closeWriters(pipes);
  }
  const { pid, stdin } = subprocess;
  const stdout = pipes?.stdout.reader ?? subprocess.stdout;
  const stderr = pipes?.stderr.reader ?? subprocess.stderr;
  if (pid === undefined || !stdout || !stderr)
    throw new Error(await explain(command, (await subprocess).code));

  // A command need not read its input.
  stdin?.on("error", () => {}).end(command.stdin);
  return {
    pid,
    stdout,
    stderr,
    exited: new Promise((resolve) => subprocess.once("exit", () => resolve())),
    exitCode: () =>
      subprocess.signalCode ? 128 + constants.signals[subprocess.signalCode] : subprocess.exitCode,
    closePipes(): void {
      for (const pipe of [stdin, stdout, stderr]) pipe?.destroy();
    },
  };
}

function launch(command: Command, runId: string, pipes: Pipes | null): ResultPromise<Options> {
  const [program, ...args] = command.argv;
  // execa takes any descriptor, though its types list only the first ten.
  const target = (pipe: Pipe | undefined): "pipe" | 3 => (pipe ? (pipe.writeFd as 3) : "pipe");
  return execa<Options>(program, args, {
    cwd: command.cwd,
    env: { ...command.env, [RUN_VARIABLE]: runId },
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
    stdin: command.stdin === undefined ? "ignore" : "pipe",
    stdout: target(pipes?.stdout),
    stderr: target(pipes?.stderr),
  });
}

/** The system reports a missing folder and a missing program alike. */
async function explain({ argv: [program], cwd }: Command, code: string | undefined): Promise<string> {
  const folder = await stat(cwd).catch(() => null);
  if (!folder?.isDirectory()) return `Cannot run "${program}" in ${cwd}: there is no such folder.`;
  if (code === "ENOENT") return `The program "${program}" was not found. Install it, or add it to PATH.`;
  if (code === "EACCES") return `The program "${program}" may not be run. Check that it is executable.`;
  if (code === "E2BIG") return `The arguments and environment of "${program}" are too long for this system.`;
  return `The program "${program}" could not start (${code ?? "no reason given"}).`;
}
