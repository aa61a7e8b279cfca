import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "@shonin/host/run/types";
import type { Figure } from "./support/figure.ts";
import { watchdogs } from "./support/watchdogs.ts";

const SECONDS = 10;
const steps = {
  "5 processes": `for i in 1 2 3 4; do sleep ${SECONDS} & done; wait`,
  "50 processes": `for i in $(seq 49); do sleep ${SECONDS} & done; wait`,
  "20 new processes a second": `for i in $(seq ${SECONDS * 20}); do sleep 0.05; done`,
};

export async function* measure(): AsyncIterable<Figure> {
  // A new process uses more CPU in its first seconds, once, and that is no step's cost.
  await sleep(SECONDS * 1000);
  for await (const { label, run } of watchdogs()) {
    for (const [shape, script] of Object.entries(steps)) {
      const value = await percentOfCore(run, script);
      yield { label: `${label}, ${shape}`, value, unit: "%", under: 2, detail: `over ${SECONDS} s` };
    }
  }
}

/** This process does nothing else, so all of its CPU time is the watchdog's, with the start and the reaping. */
async function percentOfCore(run: Run, script: string): Promise<number> {
  const [before, start] = [process.cpuUsage(), performance.now()];
  const { ending, exitCode } = await run(
    {
      argv: ["/bin/sh", "-c", script],
      cwd: process.cwd(),
      env: { PATH: "/usr/bin:/bin" },
      onOutput: () => {},
    },
    { memoryBytes: 2 ** 30, timeoutMs: 60_000 },
  );
  if (ending !== "exited" || exitCode !== 0)
    throw new Error(`Expected the step to exit 0; got "${ending}" with ${exitCode}.`);
  const { user, system } = process.cpuUsage(before);
  return (100 * ((user + system) / 1000)) / (performance.now() - start);
}
