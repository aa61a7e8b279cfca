import { statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { lifecycleEventSchema, outputEventSchema } from "@shonin/core/api/events";
import { taskSchema } from "@shonin/core/api/task";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { fixes, plans, repoIn, submit, sumProject } from "./support/scenario.ts";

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

/** Through node:http, because fetch will not send a Host of our choosing. */
function call(method, path, { body, headers } = {}) {
  const given = {
    authorization: `Bearer ${install.token}`,
    ...(body !== undefined && { "content-type": "application/json" }),
    ...headers,
  };
  return new Promise((resolve, reject) => {
    const options = {
      method,
      headers: Object.fromEntries(Object.entries(given).filter(([, value]) => value)),
    };
    request(install.url + path, options, async (response) => {
      const answer = await text(response);
      const type = response.headers["content-type"];
      resolve({
        status: response.statusCode,
        type,
        body: /[/+]json/.test(type) ? JSON.parse(answer) : answer,
      });
    })
      .on("error", reject)
      .end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

const idsIn = (stream) => [...stream.matchAll(/^id: (\d+)$/gm)].map(([, id]) => Number(id));
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

test("the home and the token are private", () => {
  expect([install.home, join(install.home, "token")].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);
});

test("every route refuses a foreign Host or Origin, a missing or wrong token, and text/plain", async () => {
  const { paths } = (await call("GET", "/openapi.json", { headers: { authorization: null } })).body;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replaceAll(/\{\w+\}/g, "a")]),
  );
  expect(routes.length).toBeGreaterThan(18);

  // The page's routes are not in the document.
  const [asset] = /\/assets\/[^"]+/.exec((await call("GET", "/")).body);
  for (const path of ["/", "/tasks/a", "/icon.svg", asset]) routes.push(["GET", path]);

  for (const [method, path] of routes) {
    const status = async (headers, body) =>
      `${method} ${path} ${(await call(method, path, { headers, body })).status}`;
    const expected = (code) => `${method} ${path} ${code}`;
    expect(await status({ host: "rebound.example" })).toBe(expected(403));
    expect(await status({ origin: "http://localhost:1" })).toBe(expected(403));
    expect(await status({ origin: "null" })).toBe(expected(403));
    const needsToken = path.startsWith("/v1") && `${method} ${path}` !== "GET /v1/session";
    for (const authorization of needsToken ? [null, "Bearer wrong"] : [])
      expect(await status({ authorization })).toBe(expected(401));
    if (method === "POST") expect(await status({ "content-type": "text/plain" }, "{}")).toBe(expected(415));
  }
});

test("every reference in the OpenAPI document resolves", async () => {
  const { body } = await call("GET", "/openapi.json");
  const names = [...JSON.stringify(body).matchAll(/"\$ref":"([^"]+)"/g)].map(([, ref]) =>
    ref.replace("#/components/schemas/", ""),
  );
  expect(names).toContain("Task");
  expect(names.filter((name) => !body.components.schemas[name])).toEqual([]);
});

test.each([
  ["a blank prompt", () => ({ project, prompt: " " }), 400, /prompt is blank/],
  ["a prompt over its limit", () => ({ project, prompt: "é".repeat(131_073) }), 400, /256 KiB/],
  ["a body over its limit", () => ({ project, prompt: "x".repeat(2 ** 20) }), 413, /1 MiB/],
  ["broken JSON", () => "{", 400, /JSON/],
  ["an unknown field", () => ({ project, prompt: "x", promt: "x" }), 400, /promt/],
  ["a misspelt setting", () => ({ project, prompt: "x", settings: { memroy: "1G" } }), 400, /memroy.*memory/],
  ["a blank test command", () => ({ project, prompt: "x", settings: { test: "" } }), 400, /test/],
  ["an unknown project", () => ({ project: "nope", prompt: "x" }), 404, /nope/],
  ["an option as the base", () => ({ project, prompt: "x", base: "--upload-pack=id" }), 422, /upload-pack/],
])("%s is a problem that names it", async (_, body, status, detail) => {
  expect(await call("POST", "/v1/tasks", { body: body() })).toMatchObject({
    status,
    type: expect.stringContaining("application/problem+json"),
    body: { status, detail: expect.stringMatching(detail) },
  });
});

test("a repository that cannot be used is refused with the cause", async () => {
  const { client } = install;
  await expect(client.createProject({ repo: "here" })).rejects.toThrow(/absolute path/);
  await expect(client.createProject({ repo: join(install.folder, "absent") })).rejects.toMatchObject({
    status: 422,
  });
  const taskIn = async (repo) =>
    client.createTask({ project: (await client.createProject({ repo: repo.path })).id, prompt: "x" });
  await expect(taskIn(repoIn(install, {}, { commit: false }))).rejects.toThrow(/no commit/);
  await expect(
    taskIn(repoIn(install, { ...sumProject, "shonin.toml": '\nmemory = "lots"' })),
  ).rejects.toThrow(/lots.*line 2/);
});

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

test("an Idempotency-Key makes one task, even at once, and is not for another request", async () => {
  const create = (prompt) => install.client.createTask({ project, prompt }, "key-1");
  const tasks = await Promise.all([1, 2, 3].map(() => create("Once \0\ud800")));
  expect(new Set(tasks.map(({ id }) => id)).size).toBe(1);
  expect(tasks[0].prompt).toBe("Once \ufffd\ufffd");
  await expect(create("Something else")).rejects.toMatchObject({ status: 422 });
});

test("lists come in pages, and an id may be a unique prefix", async () => {
  const { client } = install;
  const own = (await client.createProject({ repo: repoIn(install).path, settings: { setup: "exit 1" } })).id;
  const ids = [];
  for (const prompt of "abc") ids.unshift((await client.createTask({ project: own, prompt })).id);
  await client.cancel(ids[1].slice(0, 7));

  const first = await client.listTasks({ project: own, limit: 2 });
  const second = await client.listTasks({ project: own, limit: 2, cursor: first.next });
  expect([[...first.items, ...second.items].map(({ id }) => id), second.next]).toEqual([ids, null]);
  expect((await client.listTasks({ project: own, state: "cancelled,done" })).items).toMatchObject([
    { id: ids[1] },
  ]);
  const projects = await client.listProjects({ limit: 1 });
  expect(projects.items).toMatchObject([{ id: project }]);
  expect((await client.listProjects({ cursor: projects.next })).items.at(-1).id).toBe(own);
  await expect(client.getTask("%")).rejects.toMatchObject({ status: 404 });
});

describe("streams", () => {
  test("a task's stream has no gaps, resumes, ends, and holds what the schemas say", async () => {
    const task = await submit(install, [plans(), fixes]);
    const path = `/v1/tasks/${task.id}/events`;
    const whole = call("GET", path);
    const untilGate = await call("GET", `${path}?until=settled`);
    expect(untilGate.body).toMatch(/event: end\ndata: .*"awaiting_approval"\}\n\n$/);
    taskSchema.strict().parse(await task.run());

    const events = await task.events();
    expect(idsIn((await whole).body)).toEqual(range(1, events.length));
    expect(idsIn((await call("GET", `${path}?after=1`, { headers: { "last-event-id": "5" } })).body)).toEqual(
      range(6, events.length),
    );
    expect((await call("GET", `${path}?after=${events.length}`)).body).toMatch(/^event: end\n/);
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
