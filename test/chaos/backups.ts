import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { expect } from "vitest";
import { inspectBackup } from "../../apps/daemon/src/backup/format.ts";
import { startCluster } from "../support/cluster.ts";
import { shoninBin } from "../support/daemon.ts";
import { decide } from "./person.ts";
import { createRandom } from "./random.ts";

const pauseMs = 4000;

/** Takes backups while the faults fall. One that is cut off must leave no file, and any other a whole one. */
export function keepBackingUp({ cluster, signal, spawn }) {
  const whole = [];
  let [cut, isOver] = [0, false];
  async function loop() {
    for (let number = 0; !isOver || whole.length === 0; number++) {
      await sleep(pauseMs, undefined, { signal });
      const server = cluster.servers[number % cluster.servers.length];
      const file = join(cluster.folder, `backup-${number}`);
      const env = { ...server.env, SHONIN_URL: server.url, SHONIN_TOKEN: cluster.token };
      const { failed } = await shonin(["backup", file], env);
      if (failed) cut += 1;
      else whole.push({ file, ...(await inspectBackup(file)) });
    }
    const left = readdirSync(cluster.folder).filter((name) => name.startsWith("backup-"));
    expect.soft(left, "only whole backups are left").toHaveLength(whole.length);
  }
  const looping = loop();
  spawn(looping);
  return {
    async stop() {
      isOver = true;
      await looping;
      return { whole, cut };
    },
  };
}

/** Restores a backup from the middle of the storm, killing the restore until one gets through, and finishes its tasks. */
export async function restoreUnderFire({ cluster }, backups, seed) {
  const { file, tasks } = backups[Math.floor(backups.length / 2)];
  const random = createRandom(seed, "restores");
  const isEmbedded = !cluster.postgres;
  const fresh = await startCluster({ isEmbedded, workers: 0, serverArgs: [], token: cluster.token });
  try {
    const [server] = fresh.servers;
    await fresh.stopProcesses();
    let cut = 0;
    for (let patienceMs = 100; ; patienceMs += 30 + random.below(Math.floor(patienceMs / 2))) {
      const { timedOut, failed, all } = await shonin(["restore", file], server.env, { timeout: patienceMs });
      // The kill may have come after the commit, or its session may not have ended yet.
      if (!timedOut && !all.includes("is using this database")) {
        if (failed) expect(all).toContain("Expected an empty database");
        break;
      }
      cut += 1;
    }

    await server.start();
    const list = async () => (await fresh.client.listTasks({ limit: 200 })).items;
    expect.soft(await list(), "a restore is all or nothing").toHaveLength(Math.min(tasks, 200));
    const unfinished = async () => {
      const open = (await list()).filter(({ state }) => state !== "done");
      for (const { id } of open) await decide(fresh.client, { id, acknowledged: [] });
      return open.map(({ id, state, parked }) => ({ id, state, parked }));
    };
    await expect.poll(unfinished, { interval: 300, timeout: 150_000 }).toEqual([]);
    return { cut, tasks };
  } finally {
    await fresh.stop();
  }
}

function shonin(args, env, options = {}) {
  const common = { env, extendEnv: false, reject: false, all: true, killSignal: "SIGKILL" };
  return execa(process.execPath, [shoninBin, ...args], { ...common, ...options });
}
