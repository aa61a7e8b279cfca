import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRunner } from "@shonin/host/run/runner";
import { createContext } from "./context.ts";
import { bunWatch } from "./facts/bun-watch.ts";
import { cap } from "./facts/cap.ts";
import { hooks } from "./facts/hooks.ts";
import { layout } from "./facts/layout.ts";
import { pgrep } from "./facts/pgrep.ts";
import { question } from "./facts/question.ts";
import { reactKey } from "./facts/react-key.ts";
import { resumeCost } from "./facts/resume-cost.ts";
import { trailingArguments } from "./facts/trailing-arguments.ts";
import type { Probe } from "./probe.ts";
import { reportProbe, summarise, type Verdict } from "./report.ts";

const PROBES = [question, resumeCost, hooks, bunWatch, cap, reactKey, pgrep, trailingArguments, layout];

process.exitCode = await main(process.argv.slice(2));

async function main(names: string[]): Promise<number> {
  const known = PROBES.map((probe) => probe.name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    process.stderr.write(`Expected a probe's name; got "${unknown}". The probes: ${known.join(", ")}.\n`);
    return 2;
  }
  // Each command has a session of its own, so Ctrl-C reaches it only through this.
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());

  const chosen = PROBES.filter((probe) => names.length === 0 || names.includes(probe.name));
  const verdicts = await runProbes(chosen, stop.signal);
  if (stop.signal.aborted) return 130;
  process.stdout.write(summarise(verdicts));
  const allowed: Verdict[] = process.env.SHONIN_TEST_NO_SKIP ? ["holds"] : ["holds", "skipped"];
  return [...verdicts.values()].every((verdict) => allowed.includes(verdict)) ? 0 : 1;
}

async function runProbes(probes: Probe[], signal: AbortSignal): Promise<Map<string, Verdict>> {
  const verdicts = new Map<string, Verdict>();
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "shonin-probes-")));
  try {
    const runner = await createRunner({ ledger: join(scratch, "ledger") });
    for (const probe of probes) {
      const folder = join(scratch, probe.name);
      await mkdir(folder);
      const { verdict, text } = await reportProbe(probe, createContext(runner, folder, signal));
      if (signal.aborted) break;
      process.stdout.write(text);
      verdicts.set(probe.name, verdict);
    }
    return verdicts;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
