import { mkdtemp, rm } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { defaultSettings } from "@shonin/core/project/settings";
import { parseDuration } from "@shonin/core/project/units";
import { describeContainment, describeShortfalls } from "@shonin/core/run/containment";
import { diagnose } from "@shonin/core/run/diagnose";
import type { Ending, Limits } from "@shonin/core/run/result";
import { createRunner } from "@shonin/host/run/runner";
import { type Command, InvalidArgumentError, Option } from "commander";
import { size } from "../arguments.ts";
import { say } from "../terminal/output.ts";
import { dim } from "../terminal/style.ts";
import { interruptCommand } from "../tools/interrupt.ts";

type Argv = [string, ...string[]];
type Options = { memory: number; timeout?: number; verbose?: boolean };

/** As the kernel's killer, `timeout` and a shell would give. */
const diagnosedCodes: Partial<Record<Ending, number>> = {
  out_of_memory: 137,
  timed_out: 124,
  not_started: 127,
};

export const examples = ["shonin cap -- npm test", "shonin cap --memory 1G --timeout 4m -- pytest -x"];

export function define(command: Command): void {
  const { memory } = defaultSettings;
  command
    .usage("[options] -- <command...>")
    .argument("<command...>", "A program and its arguments")
    .addOption(
      new Option("--memory <size>", "The cap for it and all that it starts")
        .argParser(size)
        .default(size(memory), memory),
    )
    .option("--timeout <duration>", "Stop it after this long (default: never)", duration)
    .option("--verbose", "Say which back end is used, and what it cannot promise")
    .passThroughOptions()
    .action(cap);
}

async function cap(argv: Argv, { memory, timeout, verbose }: Options): Promise<void> {
  const limits: Limits = { memoryBytes: memory, timeoutMs: timeout ?? Number.POSITIVE_INFINITY };
  const signal = passSignalsOn();
  const ledger = await mkdtemp(join(tmpdir(), "shonin-cap-"));
  try {
    const only = { systemd: true, namespace: process.env.SHONIN_ISOLATION !== "off" };
    const { run, containment } = await createRunner({ ledger, only });
    const backend = dim(`Back end: ${describeContainment(containment)}.`);
    if (verbose) say(backend, ...describeShortfalls(containment).map((text) => dim(text)));

    const env = process.env as Record<string, string>;
    const command = { argv, cwd: process.cwd(), env, inheritsStdin: true, onOutput: write, signal };
    const result = await run(command, limits);
    const diagnosed = diagnosedCodes[result.ending];
    if (diagnosed)
      say(result.error ?? diagnose("The command", result, limits), ...(verbose ? [] : [backend]));
    // A command that traps TERM and exits 0 has still been stopped.
    const stopped = 128 + constants.signals[(signal.reason ?? "SIGPIPE") as NodeJS.Signals];
    process.exitCode = diagnosed ?? (result.ending === "exited" ? (result.exitCode ?? 1) : stopped);
  } finally {
    await rm(ledger, { recursive: true, force: true });
  }
}

/** The first Ctrl-C is the command's to handle. A second, or another signal, stops it; the reason names it. */
function passSignalsOn(): AbortSignal {
  const controller = new AbortController();
  let isFirst = true;
  process.on("SIGINT", async () => {
    const isForCommand = isFirst;
    isFirst = false;
    if (!isForCommand || !(await interruptCommand())) controller.abort("SIGINT");
  });
  // The hang-up that stands for a reader who has left comes without a name.
  const stop = (received: string = "SIGPIPE"): void => controller.abort(received);
  for (const name of ["SIGTERM", "SIGHUP", "SIGQUIT"]) process.on(name, stop);
  return controller.signal;
}

function write(chunk: Buffer, stream: "stdout" | "stderr"): Promise<void> {
  return new Promise((resolve) => process[stream].write(chunk, () => resolve()));
}

function duration(value: string): number {
  const ms = parseDuration(value);
  if (ms === null) throw new InvalidArgumentError('Expected a duration such as "90s" or "4m".');
  return ms;
}
