import { StringDecoder } from "node:string_decoder";
import type { Phase } from "@shonin/core/api/events";
import type { TestRun } from "@shonin/core/api/test-run";
import { limitsFor } from "@shonin/core/project/units";
import { diagnose, outcomeOf } from "@shonin/core/run/diagnose";
import type { RunResult } from "@shonin/core/run/result";
import { cutMarker } from "@shonin/core/text/cut";
import type { Redactor } from "@shonin/core/text/redact";
import { headAndTail } from "./head-and-tail.ts";
import type { Site } from "./site.ts";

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
  folder: "agent" | "check";
  env?: Record<string, string>;
  /** Stops the command, which then ends as cancelled. It must abort when the step does. */
  until?: AbortSignal;
};

const subjects: Record<Phase, string> = {
  setup: "Setup",
  build: "The build",
  test: "The tests",
  preview: "The preview",
};
const keptAtEachEnd = 2 ** 20;
/** However JSON escapes it, a piece of this length fits one event. */
const pieces = /[\s\S]{1,8192}/gu;

/** Runs one of the project's own commands, contained, and logs what it prints. Throws if the step is aborted. */
export async function runShell(
  context: Site,
  { phase, command, folder, env, until }: ShellCommand,
): Promise<ShellRun> {
  const { task, workspace, output, signal } = context;
  const limits = limitsFor(task.settings, "test");
  const decoders = { stdout: readable(context.redactor), stderr: readable(context.redactor) };
  const kept = headAndTail<string>(keptAtEachEnd, keptAtEachEnd);
  let head = "";

  async function take(printed: string): Promise<void> {
    if (kept.admit(printed, printed.length)) head += printed;
    for (const text of printed.match(pieces) ?? [])
      await output.emit({ type: "command_output", phase, text });
  }

  await output.emit({ type: "command_started", phase, command, folder });
  const result = await context.run(
    {
      argv: ["/bin/sh", "-c", command],
      cwd: folder === "agent" ? workspace.agentFolder : workspace.checkFolder,
      // Under CI, test runners run once and exit, and do not write missing snapshots.
      env: { CI: "true", ...context.env, ...env },
      onOutput: (chunk, stream) => take(decoders[stream].write(chunk)),
      signal: until ?? signal,
    },
    limits,
  );
  signal.throwIfAborted();
  await take(decoders.stdout.end() + decoders.stderr.end());

  const { dropped, items } = kept.takeTail();
  return {
    ...result,
    phase,
    command,
    outcome: outcomeOf(result),
    summary: diagnose(subjects[phase], result, limits),
    output: head + (dropped > 0 ? cutMarker(dropped) : "") + items.join(""),
  };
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
