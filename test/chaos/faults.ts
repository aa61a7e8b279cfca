import { renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * Each fault names its `target`, given the worker that has just begun a step, and `strike` resolves once the
 * target is back. A fault that `takesStep` must cost that worker a step.
 */
export const clusterFaults = {
  "kill a server": {
    target: ({ cluster }, _worker, { choice }) => cluster.servers[choice % cluster.servers.length],
    strike: (server, world, { downMs }) => killAndRestart(server, world, () => sleep(downMs)),
  },
  "kill a worker": {
    takesStep: true,
    target: (_world, worker) => worker,
    strike: (worker, world, { downMs }) => killAndRestart(worker, world, () => sleep(downMs)),
  },
  "kill a worker and its disk": {
    takesStep: true,
    target: (_world, worker) => worker,
    strike: (worker, world) =>
      killAndRestart(worker, world, () => renameSync(worker.home, `${worker.home}-of-${worker.pid}`)),
  },
  "pause a worker past its lease": {
    takesStep: true,
    target: (_world, worker) => worker,
    async strike(worker, { network, until }, { downMs }) {
      worker.signal("SIGSTOP");
      await until(async () => {
        const { items } = await network.ask((client) => client.listWorkers());
        const { state, steps } = items.find(({ id }) => id === worker.id);
        return state === "lost" && steps.length === 0;
      }, 250);
      // So that it wakes while its successor works.
      await sleep(downMs);
      worker.signal("SIGCONT");
    },
  },
  "restart Postgres": { target: ({ cluster }) => cluster.postgres, strike: interrupt },
  "empty Redis": { target: ({ cluster }) => cluster.redis, strike: interrupt },
  "drop the streams": {
    target: ({ network }) => network,
    strike: async (network) => ({ isMiss: network.dropStreams() === 0 }),
  },
};

export const embeddedFaults = {
  "kill the daemon": {
    takesStep: true,
    target: (_world, daemon) => daemon,
    strike: (daemon, world) => killAndRestart(daemon, world, () => {}),
  },
};

async function killAndRestart(process, { outages, signal }, meanwhile) {
  process.signal("SIGKILL");
  await process.exited;
  await meanwhile();
  while (!signal.aborted) {
    const endedBefore = outages.ended;
    try {
      return await process.start();
    } catch (error) {
      // It may refuse to start without its services, and a supervisor then tries again.
      if (outages.begun === endedBefore) throw error;
      await sleep(500);
    }
  }
}

async function interrupt(service, { outages }, { downMs }) {
  outages.begun += 1;
  await service.interrupt();
  await sleep(downMs);
  await service.resume();
  outages.ended += 1;
}
