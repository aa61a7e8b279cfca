import { statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { repoIn, sumProject } from "../../../../test/support/scenario.ts";
import { attachments } from "../store/schema.ts";
import { openApp } from "./testing/app.ts";

let app;
let project;
beforeAll(async () => {
  app = await openApp({ SHONIN_RATE_LIMIT: "0" });
  project = (await app.client.createProject({ repo: repoIn(app).path })).id;
});
afterAll(() => app.stop());

async function call(method, path, { body, headers } = {}) {
  const all = { "content-type": body && "application/json", ...headers };
  const answer = await app.inject(method, path, { body, headers: all });
  const type = answer.headers["content-type"];
  return { status: answer.statusCode, type, body: /[/+]json/.test(type) ? answer.json() : answer.body };
}

test("the home and the token are private", () => {
  expect([app.home, join(app.home, "token")].map((path) => statSync(path).mode & 0o777)).toEqual([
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
  const { client } = app;
  await expect(client.createProject({ repo: "here" })).rejects.toThrow(/absolute path/);
  await expect(client.createProject({ repo: join(app.folder, "absent") })).rejects.toMatchObject({
    status: 422,
  });
  const taskIn = async (repo) =>
    client.createTask({ project: (await client.createProject({ repo: repo.path })).id, prompt: "x" });
  await expect(taskIn(repoIn(app, {}, { commit: false }))).rejects.toThrow(/no commit/);
  await expect(taskIn(repoIn(app, { ...sumProject, "shonin.toml": '\nmemory = "lots"' }))).rejects.toThrow(
    /lots.*line 2/,
  );
});

test("an Idempotency-Key makes one task, even at once, and is not for another request", async () => {
  const create = (prompt) => app.client.createTask({ project, prompt }, "key-1");
  const tasks = await Promise.all([1, 2, 3].map(() => create("Once \0\ud800")));
  expect(new Set(tasks.map(({ id }) => id)).size).toBe(1);
  expect(tasks[0].prompt).toBe("Once \ufffd\ufffd");
  await expect(create("Something else")).rejects.toMatchObject({ status: 422 });
});

test("lists come in pages, and an id may be a unique prefix", async () => {
  const { client } = app;
  const own = (await client.createProject({ repo: repoIn(app).path })).id;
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

test("an attachment is kept for good only once a task names it", async () => {
  const { client, db } = app;
  const upload = (name) => client.upload(name, new Uint8Array([65]));
  const [first, refused, later] = [await upload("first"), await upload("refused"), await upload("later")];
  const { id } = await client.createTask({ project, prompt: "Look", attachments: [first.id] });
  await expect(client.reply(id, { attachments: [refused.id] })).rejects.toMatchObject({ status: 409 });
  await client.pause(id);
  await client.reply(id, { attachments: [later.id] });
  const kept = (await db.select().from(attachments)).filter(({ isUsed }) => isUsed);
  expect(kept.map(({ name }) => name).sort()).toEqual(["first", "later"]);
});
