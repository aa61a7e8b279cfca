import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { standIn, startDaemon, temporaryFolder } from "./support/daemon.ts";
import { type Figure, median } from "./support/figure.ts";
import { makeRepo } from "./support/repo.ts";
import { type Services, startServices } from "./support/services.ts";
import { approveAndFinish, planned } from "./support/settle.ts";

const ROUNDS = 15;
const files = { ".stand-in.sh": "echo changed > file\n", "shonin.toml": 'test = "true"\nbaseline = false\n' };

export async function* measure(): AsyncIterable<Figure> {
  yield await approval("embedded");
  const services = await startServices();
  yield await approval("on Postgres and Redis", services).finally(services.stop);
}

async function approval(label: string, services?: Services): Promise<Figure> {
  const folder = temporaryFolder();
  const [agent, signs] = [join(folder, "agent"), join(folder, "signs")];
  mkdirSync(signs);
  // The shell gives the sign, because the time that Node takes to start is the agent's own.
  writeFileSync(agent, `#!/bin/sh\n: > '${signs}'/started\nexec '${standIn}' "$@"\n`, { mode: 0o755 });
  const { client, env, stop } = await startDaemon({ folder, services, env: { SHONIN_CLAUDE_BIN: agent } });

  async function untilSign(work: () => Promise<unknown>): Promise<number> {
    const watcher = watch(signs);
    const start = performance.now();
    const signed = once(watcher, "change").then(() => performance.now() - start);
    const [ms] = await Promise.all([signed, work()]).finally(() => watcher.close());
    return ms;
  }

  try {
    const project = await client.createProject({
      repo: makeRepo(folder, files),
      settings: { access: { write: [signs] } },
    });
    const [approved, bare]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const task = await planned(client, project.id);
      bare.push(await untilSign(() => once(spawn(agent, ["--version"], { env, stdio: "ignore" }), "exit")));
      approved.push(await untilSign(() => approveAndFinish(client, task)));
    }
    const detail = `worst of ${ROUNDS} ${Math.max(...approved).toFixed(0)} ms; a bare spawn ${median(bare).toFixed(1)} ms`;
    return {
      label: `from approval to the agent's start, ${label}`,
      value: median(approved),
      unit: " ms",
      under: 50,
      detail,
    };
  } finally {
    await stop();
    rmSync(folder, { recursive: true });
  }
}
