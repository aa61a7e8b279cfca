import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { root, startDaemon, temporaryFolder } from "./support/daemon.ts";
import { type Figure, median } from "./support/figure.ts";
import { against } from "./support/turns.ts";

const ROUNDS = 5;

export async function* measure(): AsyncIterable<Figure> {
  const rounds: Record<"first" | "warm" | "alone", number>[] = [];
  while (rounds.length < ROUNDS) {
    const folder = temporaryFolder();
    try {
      rounds.push({ first: await serve(folder), warm: await serve(folder), alone: await openAlone(folder) });
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
  const ms = (name: "first" | "warm" | "alone"): number => median(rounds.map((round) => round[name]));
  yield {
    label: "a warm start",
    unit: " times PGlite alone",
    under: 1.5,
    ...against(ms("warm"), ms("alone")),
  };
  yield {
    label: "the first start",
    unit: " times a warm one",
    under: 2,
    ...against(ms("first"), ms("warm")),
  };
}

async function serve(folder: string): Promise<number> {
  const start = performance.now();
  const { client, stop } = await startDaemon({ folder });
  try {
    await client.listTasks();
    return performance.now() - start;
  } finally {
    await stop();
  }
}

async function openAlone(folder: string): Promise<number> {
  // The daemon sets this flag too. Without it the floor would be slower, and flatter the ratio.
  const args = [
    "--liftoff-only",
    join(root, "bench/support/open-pglite.mjs"),
    join(folder, "state/database/data"),
  ];
  const start = performance.now();
  const child = spawn(process.execPath, args, { env: {}, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  await Promise.race([once(child.stdout, "data"), exited]);
  const ms = performance.now() - start;
  const [code] = await exited;
  if (code !== 0) throw new Error(`Expected PGlite to open and exit 0; got ${code}.`);
  return ms;
}
