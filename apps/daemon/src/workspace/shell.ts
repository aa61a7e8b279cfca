import { basename } from "node:path";
import { StringDecoder } from "node:string_decoder";
import type { Phase } from "@shonin/core/api/events";
import type { TestRun } from "@shonin/core/api/test-run";
import type { Settings } from "@shonin/core/project/settings";
import { limitsFor } from "@shonin/core/project/units";
import { diagnose, outcomeOf } from "@shonin/core/run/diagnose";
import type { RunResult } from "@shonin/core/run/result";
import { cutMarker } from "@shonin/core/text/cut";
import type { Redactor } from "@shonin/core/text/redact";
import { headAndTail } from "../head-and-tail.ts";
import type { Sandbox } from "./sandbox.ts";
import { planServices } from "./services.ts";

export type ShellRun = RunResult & {
  phase: Phase;
  command: string;
  outcome: TestRun["outcome"];
  summary: string;
  /** Both streams, as they came. The middle of a very long one is cut. */
  output: string;
};

export type ShellCommand = {
  phase: Phase;
  command: string;
  folder: string;
  /** What its summary calls it. Default: by its phase. */
  subject?: string;
  /** Shell that runs first, and is not shown as part of the command. */
  prelude?: string;
  /** Started before the command, and stopped after it. */
  services?: Settings["services"];
};

const subjects: Record<Phase, string> = {
  setup: "Setup",
  build: "The build",
  test: "The tests",
  check: "The check",
  preview: "The preview",
  hook: "The commit-msg hook",
};
const keptAtEachEnd = 2 ** 20;
/** However JSON escapes it, a piece of this length fits one event. */
const pieces = /[\s\S]{1,8192}/gu;

/** Runs one of the project's own commands, contained, and logs what it prints. Throws if the job is aborted. */
export async function runShell(
  sandbox: Sandbox,
  { phase, command, folder, subject = subjects[phase], prelude = "", services = {} }: ShellCommand,
): Promise<ShellRun> {
  const { settings, emit, redactor, signal } = sandbox;
  const limits = limitsFor(settings, "test");
  const decoders = { stdout: readable(redactor), stderr: readable(redactor) };
  const kept = headAndTail<string>(keptAtEachEnd, keptAtEachEnd);
  let head = "";

  async function take(printed: string): Promise<void> {
    if (kept.admit(printed, printed.length)) head += printed;
    await print(sandbox, phase, printed);
  }

  await emit({
    type: "command_started",
    phase,
    command,
    folder: basename(folder) === "agent" ? "agent" : "check",
  });
  const started = await planServices(sandbox, folder, services);
  const result = await sandbox.run(
    started.wrap({
      argv: ["/bin/sh", "-c", prelude + command],
      cwd: folder,
      env: commandVariables(sandbox),
      onOutput: (chunk, stream) => take(decoders[stream].write(chunk)),
      signal,
    }),
    limits,
  );
  signal.throwIfAborted();
  await take(decoders.stdout.end() + decoders.stderr.end());
  const trouble = outcomeOf(result) === "passed" ? null : await started.findTrouble(result);
  if (trouble) await take(`\n${trouble.summary} Its output:\n${trouble.log}\n`);

  const { dropped, items } = kept.takeTail();
  const output = head + (dropped > 0 ? cutMarker(dropped) : "") + items.join("");
  const neverRan = trouble !== null && !trouble.wasReady;
  const outcome = neverRan ? "not_started" : outcomeOf(result);
  const said = [!neverRan && diagnose(subject, result, limits), trouble?.summary].filter(Boolean).join(" ");
  const summary = outcome === "passed" ? said : sandbox.explain(said, output);
  return { ...result, phase, command, outcome, summary, output };
}

/** Logs a command's output, which must be masked already. */
export async function print({ emit }: Sandbox, phase: Phase, printed: string): Promise<void> {
  for (const text of printed.match(pieces) ?? []) await emit({ type: "command_output", phase, text });
}

export function commandVariables({ env, slot }: Sandbox): Record<string, string> {
  // Under CI, test runners run once and exit, and do not write missing snapshots.
  return { CI: "true", ...env, SHONIN_SLOT: String(slot) };
}

/** Neither a character nor a secret need arrive in one chunk. */
function readable(redactor: Redactor): { write(chunk: Buffer): string; end(): string } {
  const decoder = new StringDecoder();
  const masked = redactor.stream();
  return {
    write: (chunk) => masked.write(decoder.write(chunk)),
    end: () => masked.write(decoder.end()) + masked.end(),
  };
}
