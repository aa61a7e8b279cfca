import { fileURLToPath } from "node:url";
import type { Run } from "@shonin/host/run/types";
import { type Figure, median } from "./support/figure.ts";
import { watchdogs } from "./support/watchdogs.ts";

const MB = 2 ** 20;
const RUNS = 20;
const CAP = 400 * MB;
const CEILING = CAP + 800 * MB;
const POLL_MS = 100;
const allocator = fileURLToPath(new URL("support/allocator.mjs", import.meta.url));

type Sample = { overshoot: number; rate: number };

export async function* measure(): AsyncIterable<Figure> {
  for await (const { label, run } of watchdogs()) {
    const samples: Sample[] = [];
    // The delays spread the moment at which the cap is crossed over the whole time between two polls.
    for (let index = 0; index < RUNS; index++) samples.push(await sample(run, (index * POLL_MS) / RUNS));
    const overshoots = samples.map(({ overshoot }) => overshoot / MB);
    const rate = median(samples.map((each) => each.rate)) / MB;
    yield {
      label,
      value: Math.max(...overshoots),
      unit: " MB",
      under: 150,
      detail: `worst of ${RUNS}; median ${median(overshoots).toFixed(0)} MB, at ${rate.toFixed(0)} MB/s`,
    };
  }
}

/** The allocator's own last reading counts, since it grows on after the watchdog's. */
async function sample(run: Run, delayMs: number): Promise<Sample> {
  let output = "";
  const { ending } = await run(
    {
      argv: [process.execPath, allocator, `${CEILING}`, `${delayMs}`],
      cwd: process.cwd(),
      env: {},
      onOutput(chunk: Buffer): void {
        output += chunk;
      },
    },
    { memoryBytes: CAP, timeoutMs: 60_000 },
  );
  const [rss, rate] = output.trim().split(/\s/).slice(-2).map(Number);
  if (ending !== "out_of_memory" || !rss || !rate)
    throw new Error(`Expected the allocator to run out of memory; got "${ending}": ${output.slice(-200)}`);
  return { overshoot: rss - CAP, rate };
}
