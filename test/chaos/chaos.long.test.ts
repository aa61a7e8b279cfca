import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { canIsolate, needs } from "../support/needs.ts";
import { keepBackingUp, restoreUnderFire } from "./backups.ts";
import { clusterFaults, embeddedFaults } from "./faults.ts";
import { checkInvariants } from "./invariants.ts";
import { struckWork } from "./spans.ts";
import { storm } from "./storm.ts";
import { createWorld } from "./world.ts";

const short = { seed: 1, tasks: 16, kills: 3 };
const { seed, tasks, kills } = { ...short, ...JSON.parse(process.env.SHONIN_TEST_CHAOS ?? "{}") };
const isThorough = process.env.SHONIN_TEST_CHAOS !== undefined;
const env = { SHONIN_HEARTBEAT: "1s", SHONIN_RATE_LIMIT: "0" };
const threeSteps = ["--concurrency", "3"];

// Without a PID namespace, nothing ends what a worker left running when it loses the disk with its ledger.
test.skipIf(!needs("initdb", "postgres", "redis-server") || !canIsolate())(
  `${tasks} tasks go through two servers and three workers, whatever fails`,
  { timeout: 240_000 + tasks * 10_000 },
  async (context) => {
    const cluster = await startCluster({ servers: 2, workers: 3, workerArgs: threeSteps, env });
    await weather(context, cluster, { faults: clusterFaults, rounds: Math.ceil(tasks / 20), tasks });
  },
);

test(`the embedded daemon loses nothing to ${kills} kills`, {
  timeout: 240_000 + kills * 30_000,
}, async (context) => {
  const cluster = await startCluster({ isEmbedded: true, workers: 0, serverArgs: threeSteps, env });
  await weather(context, cluster, { faults: embeddedFaults, rounds: kills, tasks: kills });
});

async function weather({ onTestFinished, onTestFailed }, cluster, plan) {
  onTestFinished(() => cluster.stop(), 120_000);
  const world = await createWorld(cluster, seed);
  onTestFinished(() => world.end(), 120_000);
  onTestFailed(() => console.error(`Seed ${seed} failed. The logs are in ${keepLogs(world)}`));

  const backups = keepBackingUp(world);
  const { strikes, aims } = await storm(world, { seed, isThorough, ...plan });
  const { whole, cut } = await backups.stop();
  await checkInvariants(world);
  const restores = await restoreUnderFire(world, whole, seed);

  const [feed] = world.feeds;
  const count = (type) => feed.filter((event) => event.type === type).length;
  const lines = Object.keys(plan.faults).map((kind) => {
    const all = strikes.filter((strike) => strike.kind === kind);
    const hits = all.filter((strike) => struckWork(strike, feed)).length;
    expect.soft(hits, `"${kind}" struck a running step`).toBeGreaterThan(0);
    return `${kind}: ${all.length} times, ${hits} of them in a running step`;
  });
  const taken = (job) => strikes.filter(({ worker, jobs }) => worker && jobs.includes(job)).length;
  for (const job of isThorough ? aims : [])
    expect.soft(taken(job), `a worker was lost during a ${job} job`).toBeGreaterThan(0);
  expect.soft(restores.cut, "some restores were killed").toBeGreaterThan(0);
  expect.soft(count("handed_back"), "some first attempts failed their tests").toBeGreaterThan(0);
  expect.soft(count("messages_read"), "some messages were sent").toBeGreaterThan(0);

  const { retries, connections } = world.network.traffic;
  const summary = [
    `Seed ${seed}: ${count("done") + count("answered")} of ${world.stories.length} tasks done`,
    ...lines,
    `workers lost during: ${aims.map((job) => `${job} ${taken(job)}`).join(", ")}`,
    `backups: ${whole.length} whole, ${cut} cut off; restores: ${restores.cut} cut off, then ${restores.tasks} tasks done`,
    `steps: ${count("step_started")} started, ${count("step_lost")} lost, ${count("step_released")} released`,
    `tasks: ${count("worker_left")} moves, ${count("replied")} replies, ${count("message_sent")} messages, ${count("handed_back")} failed attempts`,
    `clients: ${world.stories.flatMap(({ seen }) => seen).length} events, ${connections} streams opened, ${retries} requests retried`,
  ];
  process.stdout.write(`${summary.join("\n  ")}\n`);
}

function keepLogs({ cluster, stories }) {
  const folder = mkdtempSync(join(tmpdir(), "shonin-chaos-"));
  for (const role of ["servers", "workers"])
    for (const [index, { log }] of cluster[role].entries())
      writeFileSync(join(folder, `${role}-${index + 1}.log`), log);
  const events = stories.flatMap(({ seen }) => seen.map((event) => `${JSON.stringify(event)}\n`));
  writeFileSync(join(folder, "events.jsonl"), events.join(""));
  return folder;
}
