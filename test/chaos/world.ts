import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { createNetwork } from "./network.ts";
import { seeThrough } from "./person.ts";
import { createProjects } from "./projects.ts";
import { createRandom } from "./random.ts";
import { isBoundary } from "./spans.ts";

const stuckAfterMs = 90_000;

/** A cluster with its users: a person for each task, and two who follow all tasks. */
export async function createWorld(cluster, seed) {
  const ending = new AbortController();
  const { signal } = ending;
  setMaxListeners(0, signal);
  const network = createNetwork(cluster, createRandom(seed, "network"), signal);
  const projects = await createProjects(cluster);
  const sql =
    cluster.postgres && postgres(cluster.postgres.url, { max: 1, connect_timeout: 1, backoff: false });
  const activities = [];
  let lastEventAt = Date.now();

  const world = {
    cluster,
    network,
    signal,
    stories: [],
    feeds: [[], []],
    outages: { begun: 0, ended: 0 },
    unfinished: () => world.stories.filter((story) => !story.isOver),
    /** Each with its `kind` and `worker`. None while the database is down. */
    async runningJobs() {
      if (sql) return sql`select kind, worker from shonin.jobs where lease is not null`.catch(() => []);
      const latest = new Map(
        world.feeds[0].filter(({ type }) => isBoundary(type)).map((event) => [event.taskId, event]),
      );
      return [...latest.values()].flatMap(({ type, step, worker }) =>
        type === "step_started" ? { kind: step, worker } : [],
      );
    },
    /** If the activity fails, so does the next `until`. */
    spawn: (activity) => void activities.push(activity.catch((error) => ending.abort(error))),
    submit() {
      const number = world.stories.length;
      const story = { number, project: projects[number % projects.length], acknowledged: [], seen: [] };
      world.stories.push(story);
      world.spawn(seeThrough(network, story, signal).then(() => Object.assign(story, { isOver: true })));
    },
    /** A slow machine may take as long as it needs, provided that something happens. */
    async until(condition, everyMs = 20) {
      while (true) {
        signal.throwIfAborted();
        const result = await condition();
        if (result) return result;
        await sleep(everyMs);
      }
    },
    async end() {
      clearInterval(watchdog);
      ending.abort();
      await Promise.all([...activities, sql?.end({ timeout: 0 })]);
    },
  };

  const watchdog = setInterval(() => {
    if (Date.now() - lastEventAt < stuckAfterMs) return;
    const last = world.unfinished().map(({ number, seen }) => JSON.stringify({ number, ...seen.at(-1) }));
    const down = [...cluster.servers, ...cluster.workers].filter(({ isUp }) => !isUp);
    const clues = [...down.map(({ home }) => `${home} is down`), ...last];
    ending.abort(new Error(`Nothing has happened for ${stuckAfterMs} ms.\n${clues.join("\n")}`));
  }, 1000);

  async function follow(feed) {
    for await (const event of network.streaming.followAll({ signal })) {
      feed.push(event);
      lastEventAt = Date.now();
    }
  }
  for (const feed of world.feeds) world.spawn(follow(feed));
  return world;
}
