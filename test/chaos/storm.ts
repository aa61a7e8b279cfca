import { setTimeout as sleep } from "node:timers/promises";
import { createRandom } from "./random.ts";
import { struckWork } from "./spans.ts";

/** How far into each step a fault may fall, in milliseconds. */
const stepLengths = { plan: 300, implement: 1200, verify: 400, deliver: 40 };
const mostUnfinished = 12;
const mostEncores = 5;

/**
 * Strikes each of `faults` `rounds` times, in a seeded order, while `tasks` go through. Faults on different
 * targets overlap. Resolves with what struck, once every task is over and every target is back.
 */
export async function storm(world, { seed, faults, rounds, tasks }) {
  const random = createRandom(seed, "faults");
  const kinds = Object.keys(faults);
  const schedule = Array.from({ length: rounds }, () => random.shuffle(kinds)).flat();
  const [feed] = world.feeds;
  const down = new Set();
  const strikes = [];

  async function submitUpTo(count) {
    while (world.stories.length < count) {
      await world.until(() => world.unfinished().length < mostUnfinished);
      world.submit();
    }
  }

  async function strike(kind, step) {
    const fault = faults[kind];
    const dice = {
      choice: random.below(1000),
      downMs: random.below(2000),
      ms: random.below(stepLengths[step]),
    };
    let cursor = feed.length;
    const { target, worker } = await world.until(() => {
      for (const event of feed.slice(cursor)) {
        cursor += 1;
        const owner = event.type === "step_started" && event.step === step && ownerOf(world.cluster, event);
        const target = owner && fault.target(world, owner, dice);
        if (target && !down.has(target)) return { target, worker: event.worker };
      }
      if (world.unfinished().length === 0) world.submit();
    });
    await sleep(dice.ms);
    down.add(target);
    const struck = { kind, at: Date.now(), worker: fault.takesStep ? worker : undefined };
    strikes.push(struck);
    const back = fault.strike(target, world, dice).then((outcome) => Object.assign(struck, outcome));
    world.spawn(back.then(() => down.delete(target)));
  }

  const calm = () => world.until(() => down.size === 0 && world.unfinished().length === 0);
  for (const [index, kind] of schedule.entries()) {
    await submitUpTo(Math.ceil((tasks * (index + 1)) / schedule.length));
    await strike(kind, random.pick(Object.keys(stepLengths)));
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
  return strikes;
}

function ownerOf({ servers, workers }, { worker }) {
  return workers.length === 0 ? servers[0] : workers.find(({ id }) => id === worker);
}
