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
  const services = await startServices();
  const bare = spawn(process.execPath, ["-e", "process.stdin.resume()"], { env: {} });
  const started: Process[] = [];
  const keep = <Started extends Process>(each: Started): Started => {
    started.push(each);
    return each;
  };
  try {
    const embedded = keep(await startDaemon());
    const server = keep(await startDaemon({ services, args: ["--concurrency", "0"] }));
    const worker = keep(await startWorker({ services }));
    await Promise.all([embedded, server].map(finishTask));
    await sleep(IDLE_SECONDS * 1000);
    const detail = `an idle Node holds ${megabytes(bare.pid).toFixed(0)} MB`;
    yield { label: "embedded", value: megabytes(embedded.pid), unit: " MB", under: 400, detail };
    yield { label: "a team server", value: megabytes(server.pid), unit: " MB", under: 130, detail };
    yield { label: "a worker", value: megabytes(worker.pid), unit: " MB", under: 130, detail };
  } finally {
    bare.stdin.end();
    await Promise.all(started.map((each) => each.stop()));
    await services.stop();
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
