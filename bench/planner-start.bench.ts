import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@shonin/client/client";
import { type Figure, median } from "./support/figure.ts";
import { addRealProject } from "./support/real-project.ts";
import { startShellDaemon } from "./support/shell-tasks.ts";

const ROUNDS = 7;
/** For a cancelled task's install to be stopped and cleared away. */
const PAUSE_MS = 3000;

export async function* measure(): AsyncIterable<Figure> {
  const daemon = await startShellDaemon();
  try {
    const { id, settings } = await addRealProject(daemon);
    const times: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      // A command that has never run, so that nothing is installed for this task.
      times.push(await timeToPlanner(daemon.client, id, `echo ${round} && ${settings.setup}`));
      await sleep(PAUSE_MS);
    }
    yield {
      label: "from submission to the planner's start, with nothing installed",
      value: median(times),
      unit: " ms",
      under: 300,
      detail: `in turn ${times.map(Math.round).join(", ")} ms`,
    };
  } finally {
    await daemon.stop();
  }
}

async function timeToPlanner(client: Client, project: string, setup: string): Promise<number> {
  const start = performance.now();
  const { id } = await client.createTask({ project, prompt: "Change a file.", settings: { setup } });
  for await (const frame of client.followTask(id, { until: "settled" })) {
    if (frame.type !== "agent_session") continue;
    const ms = performance.now() - start;
    await client.cancel(id);
    return ms;
  }
  throw new Error(`Expected the planner to start. ${(await client.getTask(id)).parked?.message ?? ""}`);
}
