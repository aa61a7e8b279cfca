import { execFileSync, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type Daemon, type Process, startDaemon, startWorker } from "./support/daemon.ts";
import type { Figure } from "./support/figure.ts";
import { makeRepo } from "./support/repo.ts";
import { startServices } from "./support/services.ts";
import { approveAndFinish, planned } from "./support/settle.ts";

/** Longer than the process that runs git outlives its last command. */
const IDLE_SECONDS = 35;
const files = { ".stand-in.sh": "echo changed > file\n", "shonin.toml": 'test = "true"\n' };

export async function* measure(): AsyncIterable<Figure> {
  const embedded = await startDaemon();
  try {
    await finishTask(embedded);
    yield* whenIdle([["embedded", embedded, 400]]);
  } finally {
    await embedded.stop();
  }

  const services = await startServices();
  let [server, worker]: [Daemon?, Process?] = [];
  try {
    server = await startDaemon({ services, args: ["--concurrency", "0"] });
    worker = await startWorker({ services });
    await finishTask(server);
    yield* whenIdle([
      ["a team server", server, 130],
      ["a worker", worker, 130],
    ]);
  } finally {
    await Promise.all([server?.stop(), worker?.stop()]);
    await services.stop();
  }
}

async function* whenIdle(rows: [label: string, Process, under: number][]): AsyncIterable<Figure> {
  const bare = spawn(process.execPath, ["-e", "process.stdin.resume()"], { env: {} });
  try {
    await sleep(IDLE_SECONDS * 1000);
    const detail = `an idle Node holds ${megabytes(bare.pid).toFixed(0)} MB`;
    for (const [label, { pid }, under] of rows)
      yield { label, value: megabytes(pid), unit: " MB", under, detail };
  } finally {
    bare.stdin.end();
  }
}

async function finishTask({ client, folder }: Daemon): Promise<void> {
  const project = await client.createProject({ repo: makeRepo(folder, files) });
  await approveAndFinish(client, await planned(client, project.id));
}

/** The RSS of a process and its children. */
function megabytes(root: number | undefined): number {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .filter(([pid, parent]) => pid === root || parent === root)
    .reduce((sum, [, , kilobytes = 0]) => sum + kilobytes / 1024, 0);
}
