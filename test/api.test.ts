import { lifecycleEventSchema, outputEventSchema } from "@shonin/core/api/events";
import { taskSchema } from "@shonin/core/api/task";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { fixes, plans, repoIn, submit } from "./support/scenario.ts";

let install;
let project;
beforeAll(async () => {
  install = await startInstall();
  // Setup fails at once, so these tasks park without an agent.
  project = (
    await install.client.createProject({ repo: repoIn(install).path, settings: { setup: "exit 1" } })
  ).id;
});
afterAll(() => install.stop());

async function readStream(path, headers) {
  const all = { authorization: `Bearer ${install.token}`, ...headers };
  return (await fetch(install.url + path, { headers: all })).text();
}

const idsIn = (stream) => [...stream.matchAll(/^id: (\d+)$/gm)].map(([, id]) => Number(id));
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

test("a project's secrets survive a read and a write back, and can be removed", async () => {
  const { client } = install;
  const created = await client.createProject({
    repo: repoIn(install).path,
    settings: { env: { A: "1", B: "2" }, setup: 'echo "length ${#A}"; exit 1', memory: "1G" },
  });
  const updated = await client.updateProject(created.id, {
    name: "renamed",
    settings: { env: created.settings.env },
    unset: ["env.B", "memory"],
  });
  expect(updated.settings).toEqual({ env: { A: "(hidden)" }, setup: created.settings.setup });
  const task = await submit(install, [], { project: "renamed" });
  await task.printed("length 1");
});

describe("streams", () => {
  test("a task's stream has no gaps, resumes, ends, and holds what the schemas say", async () => {
    const task = await submit(install, [plans(), fixes]);
    const path = `/v1/tasks/${task.id}/events`;
    const whole = readStream(path);
    const untilGate = await readStream(`${path}?until=settled`);
    expect(untilGate).toMatch(/event: end\ndata: .*"awaiting_approval"\}\n\n$/);
    taskSchema.strict().parse(await task.run());

    const events = await task.events();
    expect(idsIn(await whole)).toEqual(range(1, events.length));
    expect(idsIn(await readStream(`${path}?after=1`, { "last-event-id": "5" }))).toEqual(
      range(6, events.length),
    );
    expect(await readStream(`${path}?after=${events.length}`)).toMatch(/^event: end\n/);
    for (const event of events)
      expect(lifecycleEventSchema.or(outputEventSchema).parse(event)).toEqual(event);
  });

  test("the stream of all tasks has every lifecycle event once, in order, while many are written", async () => {
    const created = Promise.all(
      range(1, 10).map(() => install.client.createTask({ project, prompt: "Last" })),
    );
    const frames = [];
    for await (const frame of install.client.followAll()) {
      frames.push(frame);
      if (frames.filter(({ prompt }) => prompt === "Last").length === 10) break;
    }
    expect(frames.map(({ seq }) => seq)).toEqual(range(1, frames.length));
    expect(frames.map(({ taskId }) => taskId)).toEqual(
      expect.arrayContaining((await created).map(({ id }) => id)),
    );
    expect(frames.filter(({ state }) => state === undefined)).toEqual([]);
  });

  test("a client that stops reading holds nobody up, and misses nothing", async () => {
    const task = await submit(install, [], { project, settings: { setup: "seq 2000000; exit 1" } });
    const stalled = await fetch(`${install.url}/v1/tasks/${task.id}/events`, {
      headers: { authorization: `Bearer ${install.token}` },
    });
    await expect.poll(async () => (await task.get()).baseline.status).toBe("unable");
    await task.settled();
    const { seq } = await install.client.cancel(task.id);
    expect(seq).toBeGreaterThan(1500);
    expect(idsIn(await stalled.text())).toEqual(range(1, seq));
  });
});
