import { rmSync } from "node:fs";
import { startDaemon, temporaryFolder } from "./support/daemon.ts";
import { type Figure, median } from "./support/figure.ts";
import { against } from "./support/turns.ts";

const ROUNDS = 5;

export async function* measure(): AsyncIterable<Figure> {
  const rounds: Record<"first" | "warm", number>[] = [];
  while (rounds.length < ROUNDS) {
    const folder = temporaryFolder();
    try {
      rounds.push({ first: await serve(folder), warm: await serve(folder) });
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
  const ms = (name: "first" | "warm"): number => median(rounds.map((round) => round[name]));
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
