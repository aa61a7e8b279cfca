import type { Daemon } from "./support/daemon.ts";
import { type Figure, median } from "./support/figure.ts";
import { sampleResident } from "./support/resident.ts";
import { addProject, runTask, startShellDaemon } from "./support/shell-tasks.ts";

const [FEW, MANY, SAMPLED, AT_ONCE] = [200, 2000, 50, 4];

export async function* measure(): AsyncIterable<Figure> {
  const daemon = await startShellDaemon({ args: ["--concurrency", String(AT_ONCE)] });
  try {
    const project = await addProject(daemon, "");
    const start = performance.now();
    const few = await residentAfter(daemon, project, FEW);
    const many = await residentAfter(daemon, project, MANY - FEW);
    const seconds = (performance.now() - start) / 1000;
    yield {
      label: `memory after ${MANY} tasks, against after ${FEW}`,
      value: many / few,
      unit: "×",
      under: 1.2,
      detail: `${many.toFixed(0)} MB against ${few.toFixed(0)} MB, in ${seconds.toFixed(0)} s`,
    };
  } finally {
    await daemon.stop();
  }
}

/** One reading would depend on when the last collection was, so it is the median over the last tasks. */
async function residentAfter(daemon: Daemon, project: string, count: number): Promise<number> {
  await runTasks(daemon, project, count - SAMPLED);
  return median(await sampleResident(daemon.pid, runTasks(daemon, project, SAMPLED)));
}

async function runTasks(daemon: Daemon, project: string, count: number): Promise<void> {
  let left = count;
  const lane = async (): Promise<void> => {
    while (left-- > 0) await runTask(daemon, project);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
}
