import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { execa, type Options, type ResultPromise } from "execa";
import { RUN_VARIABLE } from "./marker.ts";
import { closeWriters, openPipes } from "./pipes.ts";
import { explain } from "./program.ts";
import type { Command } from "./types.ts";

export type Child = {
  /** The process that was spawned. Also the id of its session and its process group. */
  pid: number;
  stdout: Readable;
  stderr: Readable;
  /** Settles when the command itself ends, whoever still holds its pipes. */
  exited: Promise<void>;
  exitCode(): number | null;
  closePipes(): void;
};

/** `stdio` gives the descriptors from 1 on, with the command's two streams among them. */
export type Launch = Pick<Command, "argv" | "env"> & { stdio: readonly ("stdout" | "stderr" | "pipe")[] };

/** Starts a command in a session of its own, or throws an error that says why it cannot start. */
export async function spawnCommand(command: Command, runId: string): Promise<Child> {
  const env = { ...command.env, [RUN_VARIABLE]: runId };
  return (await spawn(command, { argv: command.argv, env, stdio: ["stdout", "stderr"] })).child;
}

export async function spawn(command: Command, launch: Launch): Promise<{ child: Child; streams: unknown[] }> {
  const pipes = await openPipes(command.user);
  let subprocess: ResultPromise<Options>;
  try {
    command.signal?.throwIfAborted();
    const [program, ...args] = launch.argv;
    const input = command.stdin === undefined ? "ignore" : "pipe";
    const outputs = launch.stdio.map((name) => (name === "pipe" || !pipes ? "pipe" : pipes[name].writeFd));
    subprocess = execa<Options>(program, args, {
      cwd: command.cwd,
      env: launch.env,
      extendEnv: false,
      uid: command.user?.uid,
      gid: command.user?.gid,
      detached: true,
      buffer: false,
      reject: false,
      // execa takes any descriptor, though its types list only the first ten.
      stdio: [command.inheritsStdin ? "inherit" : input, ...outputs] as ["pipe", 3, 3],
    });
  } finally {
    if (pipes) closeWriters(pipes);
  }
  const { pid, stdin, stdio: streams } = subprocess;
  if (pid === undefined) throw new Error(await explain(command, (await subprocess).code));
  command.onSpawn?.(pid);
  const reader = (name: "stdout" | "stderr"): Readable =>
    pipes?.[name].reader ?? (streams[launch.stdio.indexOf(name) + 1] as Readable);
  const [stdout, stderr] = [reader("stdout"), reader("stderr")];

  // A command need not read its input.
  stdin?.on("error", () => {});
  if (typeof command.stdin === "string") stdin?.end(command.stdin);
  else if (stdin) command.stdin?.pipe(stdin);
  const child: Child = {
    pid,
    stdout,
    stderr,
    exited: new Promise((resolve) => subprocess.once("exit", () => resolve())),
    exitCode: () => exitCode(subprocess),
    closePipes(): void {
      for (const pipe of [...streams, stdout, stderr]) pipe?.destroy();
    },
  };
  return { child, streams };
}

function exitCode({ signalCode, exitCode }: Pick<ChildProcess, "signalCode" | "exitCode">): number | null {
  return signalCode ? 128 + constants.signals[signalCode] : exitCode;
}
