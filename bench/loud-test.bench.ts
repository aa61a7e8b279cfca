import { setTimeout as sleep } from "node:timers/promises";
import type { Daemon } from "./support/daemon.ts";
import { type Figure, median } from "./support/figure.ts";
import { sampleResident } from "./support/resident.ts";
import { addProject, runTask, startShellDaemon } from "./support/shell-tasks.ts";

const GB = 2 ** 30;
const line = "ok - a line that a test prints again and again, of about the length that such lines have";

export async function* measure(): AsyncIterable<Figure> {
  const daemon = await startShellDaemon();
  try {
    await runPrinting(daemon, 1000);
    // Opening the database takes memory that is given back in the first seconds, and would flatter the ratio.
    await sleep(10_000);
    const quiet = median(await runPrinting(daemon, 1000));
    const start = performance.now();
    const loud = Math.max(...(await runPrinting(daemon, GB)));
    const seconds = (performance.now() - start) / 1000;
    yield {
      label: "peak memory while a test prints 1 GB, against a quiet task",
      value: loud / quiet,
      unit: "×",
      under: 1.2,
      detail: `${loud.toFixed(0)} MB against ${quiet.toFixed(0)} MB, in ${seconds.toFixed(1)} s`,
    };
  } finally {
    await daemon.stop();
  }
}

async function runPrinting(daemon: Daemon, bytes: number): Promise<number[]> {
  const project = await addProject(daemon, "", `yes '${line}' | head -c ${bytes}`);
  return sampleResident(daemon.pid, runTask(daemon, project));
}
