import type { Containment } from "@shonin/core/run/containment";
import type { Limits, RunResult } from "@shonin/core/run/result";
import type { Runner } from "@shonin/host/run/runner";
import type { Command } from "@shonin/host/run/types";

/** A probe's own empty folder, and a way to run commands there, capped and in an empty environment. */
export type Context = {
  folder: string;
  containment: Containment;
  run(argv: Command["argv"], options?: RunOptions): Promise<Ran>;
};

export type Ran = RunResult & { stdout: string; stderr: string };

type RunOptions = Partial<Pick<Command, "env" | "stdin">> & {
  limits?: Limits;
  /** Stops a command that would run for ever, once its stdout so far is enough. */
  until?: (stdout: string) => boolean;
};

const LIMITS: Limits = { memoryBytes: 2 ** 30, timeoutMs: 60_000 };

export function createContext(runner: Runner, folder: string, signal: AbortSignal): Context {
  async function run(argv: Command["argv"], options: RunOptions = {}): Promise<Ran> {
    const output = { stdout: "", stderr: "" };
    const enough = new AbortController();
    const command: Command = {
      argv,
      cwd: folder,
      env: { PATH: process.env.PATH ?? "", HOME: folder, TMPDIR: folder, ...options.env },
      stdin: options.stdin,
      signal: AbortSignal.any([signal, enough.signal]),
      onOutput(chunk: Buffer, stream: "stdout" | "stderr"): void {
        output[stream] += chunk.toString();
        if (options.until?.(output.stdout)) enough.abort();
      },
    };
    const result = await runner.run(command, options.limits ?? LIMITS);
    signal.throwIfAborted();
    return { ...result, ...output };
  }
  return { folder, containment: runner.containment, run };
}

/** The JSON on each complete line of a run's stdout. Output with none is an error that shows stderr. */
export function jsonLines<Line>({ stdout, stderr, ending, exitCode }: Ran): [Line, ...Line[]] {
  const [first, ...rest] = (stdout.match(/^\{.*\}$/gm) ?? []).map((line): Line => JSON.parse(line));
  if (first) return [first, ...rest];
  throw new Error(`Expected JSON on stdout; got none (${ending}, exit code ${exitCode}). ${stderr.trim()}`);
}
