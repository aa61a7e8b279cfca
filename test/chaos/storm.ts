import { setTimeout as sleep } from "node:timers/promises";
import { sideJobs, steps } from "@shonin/core/task/states";
import { createRandom } from "./random.ts";
import { struckWork } from "./spans.ts";

/** How far into a job a fault may fall, in milliseconds. */
const jobLengths = { plan: 100, answer: 100, review: 100, implement: 1000, self_check: 1000, usual: 250 };
const mostUnfinished = 12;
const mostEncores = 5;

/**
 * Strikes each of `faults` `rounds` times, in a seeded order, while `tasks` go through. Faults on different
 * targets overlap. If `isThorough`, it goes on until a worker was lost during every kind of job. Resolves with
 * what struck, once every task is over and every target is back.
 */
export async function storm(world, { seed, faults, rounds, tasks, isThorough }) {
  const random = createRandom(seed, "faults");
  const kinds = Object.keys(faults);
  const schedule = Array.from({ length: rounds }, () => random.shuffle(kinds)).flat();
  // The embedded database cannot be asked which jobs are running, so there faults wait for a step.
  const aims = random.shuffle(world.cluster.postgres ? [...steps, ...sideJobs] : [...steps]);
  const [feed] = world.feeds;
  const down = new Set();
  const strikes = [];

  async function submitUpTo(count) {
    while (world.stories.length < count) {
      await world.until(() => world.unfinished().length < mostUnfinished);
      world.submit();
    }
  }

  async function strike(kind, job) {
    const fault = faults[kind];
    const dice = {
      choice: random.below(1000),
      downMs: random.below(2000),
      ms: random.below(jobLengths[job] ?? jobLengths.usual),
    };
    const { target, worker } = await world.until(async () => {
      for (const running of await world.runningJobs()) {
        const owner = running.kind === job && ownerOf(world.cluster, running);
        const target = owner && fault.target(world, owner, dice);
        if (target && !down.has(target)) return { target, worker: running.worker };
      }
      if (world.unfinished().length < 2) world.submit();
    }, 40);
    await sleep(dice.ms);
    down.add(target);
    const running = await world.runningJobs();
    const jobs = running
      .filter((each) => !fault.takesStep || each.worker === worker)
      .map((each) => each.kind);
    const struck = { kind, at: Date.now(), worker: fault.takesStep ? worker : undefined, jobs };
    strikes.push(struck);
    const back = fault.strike(target, world, dice).then((outcome) => Object.assign(struck, outcome));
    world.spawn(back.then(() => down.delete(target)));
  }

  const calm = () => world.until(() => down.size === 0 && world.unfinished().length === 0);
  for (const [index, kind] of schedule.entries()) {
    await submitUpTo(Math.ceil((tasks * (index + 1)) / schedule.length));
    await strike(kind, aims[index % aims.length]);
  }
  await calm();

  // A short step can end before the fault that was meant for it. Such a kind is struck again.
  for (let encore = 0; encore < mostEncores; encore++) {
    for (const kind of kinds) {
      if (strikes.some((each) => each.kind === kind && struckWork(each, feed))) continue;
      await strike(kind, "implement");
      await calm();
    }
  }
  for (let encore = 0; isThorough && encore < mostEncores; encore++) {
    for (const job of aims) {
      if (strikes.some(({ worker, jobs }) => worker && jobs.includes(job))) continue;
      await strike(
        kinds.find((kind) => faults[kind].takesStep),
        job,
      );
      await world.until(() => down.size === 0);
    }
  }
  await calm();
  return { strikes, aims };
}

function ownerOf({ servers, workers }, { worker }) {
  return workers.length === 0 ? servers[0] : workers.find(({ id }) => id === worker);
}
