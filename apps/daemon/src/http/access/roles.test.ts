import { roles } from "@shonin/core/people/roles";
import { afterAll, beforeAll, expect, test } from "vitest";
import { repoIn, sum } from "../../../../../test/support/scenario.ts";
import { openApp } from "../testing/app.ts";

/** The least role for each route. `anyone` needs no token. */
const table = {
  anyone: [
    "GET /healthz",
    "GET /readyz",
    "GET /openapi.json",
    "GET /sign-in",
    "POST /sign-in",
    "GET /v1/session",
  ],
  viewer: [
    "GET /metrics",
    "GET /v1/status",
    "GET /v1/workers",
    "GET /v1/accounts",
    "GET /v1/spend",
    "GET /v1/stats",
    "GET /v1/events",
    "GET /v1/projects",
    "GET /v1/projects/{id}",
    "GET /v1/projects/{id}/backlog",
    "GET /v1/tasks",
    "GET /v1/tasks/{id}",
    ...[
      "events",
      "log",
      "snapshot",
      "diff",
      "changes",
      "changes/file",
      "comments",
      "bundle",
      "receipt",
      "artifacts/{artifact}",
      "attachments/{attachment}",
    ].map((part) => `GET /v1/tasks/{id}/${part}`),
    "POST /v1/session/links",
    "DELETE /v1/session",
  ],
  member: [
    "GET /v1/tasks/{id}/history/{commit}",
    "POST /v1/tasks",
    "POST /v1/tasks/dry-run",
    "POST /v1/attachments",
    ...["plan", "messages", "pause", "rewind"].map((verb) => `POST /v1/tasks/{id}/${verb}`),
    "POST /v1/projects/{id}/backlog/tasks",
    ...["revise", "reply", "recheck", "cancel", "take-in", "signature", "pull-request"].map(
      (verb) => `POST /v1/tasks/{id}/${verb}`,
    ),
  ],
  approver: ["POST /v1/tasks/{id}/approve", "POST /v1/tasks/{id}/accept", "POST /v1/tasks/{id}/merge"],
  admin: [
    "POST /v1/projects",
    "PATCH /v1/projects/{id}",
    "DELETE /v1/projects/{id}",
    "GET /v1/projects/{id}/contents",
    "POST /v1/accounts",
    "PATCH /v1/accounts/{id}",
    "DELETE /v1/accounts/{id}",
    "GET /v1/profiles",
    "GET /v1/tokens",
    "POST /v1/tokens",
    "DELETE /v1/tokens/{id}",
    "GET /v1/webhooks",
    "POST /v1/webhooks",
    "DELETE /v1/webhooks/{id}",
    "POST /v1/webhooks/{id}/test",
    "GET /v1/backup",
    "POST /v1/tasks/{id}/attach",
  ],
};

let app;
beforeAll(async () => {
  app = await openApp({ SHONIN_RATE_LIMIT: "0" });
});
afterAll(() => app.stop());

const person = async (name, role) => app.clientOf((await app.client.createToken({ name, role })).token);
const refused = (call, text) =>
  expect(call).rejects.toMatchObject({ status: 403, message: expect.stringContaining(text) });

test("the table has every route of the OpenAPI document, and no other", async () => {
  const { paths } = (await app.inject("GET", "/openapi.json")).json();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(Object.values(table).flat().sort()).toEqual(routes.sort());
});

test.each(["nobody", ...roles])("%s reaches the routes of that role, and no others", async (role) => {
  const token = role !== "nobody" && (await app.client.createToken({ name: role, role })).token;
  for (const [needed, routes] of Object.entries(table)) {
    for (const route of routes) {
      const [method, path] = route.split(" ");
      const isAllowed = roles.indexOf(role) >= roles.indexOf(needed);
      const response = await app.inject(method, path.replace(/{\w+}/g, "none"), {
        headers: { authorization: token && `Bearer ${token}` },
        // The stream of all tasks never ends.
        payloadAsStream: isAllowed,
      });
      if (isAllowed) {
        expect([200, 201, 204, 400, 404], route).toContain(response.statusCode);
        response.stream().on("error", () => {});
        response.raw.res.destroy();
      } else {
        expect(response.statusCode, route).toBe(token ? 403 : 401);
        expect(response.json().detail).toContain(token ? `needs the ${needed} role` : "needs a token");
      }
    }
  }
});

test("a member changes no command by settings or base", async () => {
  const repo = repoIn(app);
  const { id: project } = await app.client.createProject({ repo: repo.path });
  const branches = {
    code: { "sum.js": sum.fixed },
    file: { "shonin.toml": 'test = "true"\n' },
    detected: { "shonin.toml": null, "go.mod": "module sum\n" },
  };
  for (const [branch, files] of Object.entries(branches)) {
    repo.git("switch", "--create", branch, "main");
    repo.write(files);
    repo.commit(branch);
  }
  repo.git("switch", "main");
  const [member, lead] = await Promise.all([person("member", "member"), person("lead", "approver")]);

  for (const request of [{ settings: { test: "true" } }, { base: "file" }, { base: "detected" }]) {
    await refused(member.createTask({ project, prompt: "Fix it", ...request }), "needs the approver role");
    await refused(member.dryRun({ project, ...request }), "test");
  }
  expect((await lead.dryRun({ project, base: "file" })).settings.test).toBe("true");
  expect((await member.dryRun({ project, base: "code", settings: { effort: "low" } })).base.ref).toBe("code");
});
