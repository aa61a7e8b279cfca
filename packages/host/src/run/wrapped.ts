import type { Duplex, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type { ProcessRow } from "../process/types.ts";
import { watchAbort } from "./abort.ts";
import { planLaunch, REPORT_FD, type Wrapper } from "./launcher.ts";
import { explain, findProgram } from "./program.ts";
import { sendSignal } from "./reap.ts";
import { type Child, spawn } from "./spawn.ts";
import type { Command } from "./types.ts";
import { waitAtMost } from "./wait.ts";

export type WrappedChild = Child & {
  /** Leaves out the wrappers, which are neither measured nor told to stop. */
  withoutWrappers(rows: ProcessRow[]): ProcessRow[];
  /** Lets the wrappers go. A namespace takes with it whatever is still inside. */
  release(): Promise<void>;
};

const START_MS = 60_000;
const RELEASE_MS = 5000;

/** Resolves once the command itself is starting, and throws what the wrappers said if it never does. */
export async function spawnWrapped(command: Command, runId: string, wrapper: Wrapper): Promise<WrappedChild> {
  const program = await findProgram(command.argv[0], command.env.PATH, command.cwd);
  if ("code" in program) throw new Error(await explain(command, program.code));
  const { child, streams } = await spawn(command, planLaunch(command, program.path, runId, wrapper));
  const channel = streams[REPORT_FD] as Duplex;
  const report = readReport(channel);
  const complaint = text(streams[2] as Readable).catch(() => "");
  const gone = Promise.all([child.exited, report.closed]);
  const kill = async (): Promise<void> => {
    if (child.exitCode() === null) sendSignal(child.pid, "SIGKILL");
    await waitAtMost(gone, RELEASE_MS);
  };

  const abort = watchAbort(command.signal);
  await waitAtMost(Promise.race([report.started, gone, abort.happened]), START_MS);
  abort.dispose();
  if (!report.hasStarted()) {
    channel.destroy();
    await kill();
    await waitAtMost(complaint, RELEASE_MS);
    child.closePipes();
    const reason = (await complaint).trim() || "its containment was not set up.";
    throw new Error(`The program "${command.argv[0]}" could not start: ${reason}`);
  }

  if (!wrapper.isIsolated) return { ...child, withoutWrappers: (rows) => rows, release: kill };
  return {
    ...child,
    exited: Promise.race([report.ended, gone]).then(() => {}),
    exitCode: () => report.exitCode() ?? child.exitCode(),
    withoutWrappers: (rows) => rows.filter((row) => row.pid !== child.pid && row.parent !== child.pid),
    async release(): Promise<void> {
      channel.end();
      await waitAtMost(gone, RELEASE_MS);
      await kill();
    },
  };
}

type Report = Record<"started" | "ended" | "closed", Promise<void>> & {
  hasStarted(): boolean;
  exitCode(): number | null;
};

function readReport(channel: Duplex): Report {
  let received = "";
  channel.on("error", () => {});
  channel.on("data", (chunk: Buffer) => {
    received += chunk;
  });
  const hasStarted = (): boolean => received.startsWith("\n");
  const hasEnded = (): boolean => /^\n\d+\n/.test(received);
  const when = (isMet: () => boolean): Promise<void> =>
    new Promise((resolve) => channel.on("data", () => isMet() && resolve()));
  return {
    started: when(hasStarted),
    ended: when(hasEnded),
    closed: new Promise((resolve) => channel.once("close", () => resolve())),
    hasStarted,
    exitCode: () => (hasEnded() ? Number(received) : null),
  };
}
