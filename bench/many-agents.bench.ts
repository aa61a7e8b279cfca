import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Daemon } from "./support/daemon.ts";
import { type Figure, median, percentile } from "./support/figure.ts";
import { startServices } from "./support/services.ts";
import { addProject, agentLine, approve, plan, startShellDaemon } from "./support/shell-tasks.ts";

const [AGENTS, SECONDS, REQUESTS_A_SECOND] = [100, 10, 50];

export async function* measure(): AsyncIterable<Figure> {
  const services = await startServices();
  try {
    const daemon = await startShellDaemon({ services, args: ["--concurrency", String(AGENTS)] });
    yield await measureOn(daemon).finally(daemon.stop);
  } finally {
    await services.stop();
  }
}

async function measureOn(daemon: Daemon): Promise<Figure> {
  const stop = join(daemon.folder, "stop");
  const line = agentLine("Working. ".repeat(33)).trim();
  const project = await addProject(daemon, `until [ -e ${stop} ]; do echo '${line}'; sleep 1; done`);
  const ids: string[] = [];
  while (ids.length < AGENTS) ids.push(...(await Promise.all([1, 2, 3, 4].map(() => plan(daemon, project)))));
  const floor = await timeRequests(daemon, ids, SECONDS / 2);

  const leaving = new AbortController();
  try {
    for (const id of ids) await approve(daemon, id);
    let heard = 0;
    await Promise.all(ids.map((id) => watch(daemon, id, leaving.signal, () => heard++)));
    heard = 0;
    const times = await timeRequests(daemon, ids, SECONDS);
    const { items } = await daemon.client.listTasks({ state: "implementing", limit: AGENTS });
    if (items.length < AGENTS) throw new Error(`Expected ${AGENTS} agents at work; got ${items.length}.`);
    return {
      label: `a request with ${AGENTS} agents at work, 99th percentile`,
      value: percentile(times, 0.99),
      unit: " ms",
      under: 100,
      detail: `median ${median(times).toFixed(1)} ms, ${heard} lines followed; with none ${percentile(floor, 0.99).toFixed(1)} ms`,
    };
  } finally {
    leaving.abort();
    writeFileSync(stop, "");
  }
}

/** Resolves at the agent's first line, and goes on following it. */
function watch({ client }: Daemon, id: string, signal: AbortSignal, onLine: () => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const follow = async (): Promise<void> => {
      for await (const { type } of client.followTask(id, { signal, until: "settled" }))
        if (type === "agent_text") resolve(onLine());
      throw new Error(`Task ${id} ended before its agent said anything.`);
    };
    follow().catch(reject);
  });
}

/** Sent by the clock, so that a stall delays every request that falls in it, and not just one. */
async function timeRequests({ client }: Daemon, ids: string[], seconds: number): Promise<number[]> {
  const requests = [
    (id: string) => client.getTask(id),
    () => client.listTasks(),
    (id: string) => client.getTask(id),
    () => client.status(),
  ];
  const times = Array.from({ length: seconds * REQUESTS_A_SECOND }, async (_, index) => {
    await sleep((index * 1000) / REQUESTS_A_SECOND);
    const start = performance.now();
    await requests[index % requests.length]?.(ids[index % ids.length] ?? "");
    return performance.now() - start;
  });
  return Promise.all(times);
}
