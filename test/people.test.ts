import { createClient } from "@shonin/client/client";
import { roles } from "@shonin/core/people/roles";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";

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

let install;
beforeAll(async () => {
  install = await startInstall({ env: { SHONIN_RATE_LIMIT: "0" } });
});
afterAll(() => install.stop());

test("the table has every route of the OpenAPI document, and no other", async () => {
  const { paths } = await (await fetch(`${install.url}/openapi.json`)).json();
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(Object.values(table).flat().sort()).toEqual(routes.sort());
});

test.each(["nobody", ...roles])("%s reaches the routes of that role, and no others", async (role) => {
  const token = role !== "nobody" && (await install.client.createToken({ name: role, role })).token;
  for (const [needed, routes] of Object.entries(table)) {
    for (const route of routes) {
      const [method, path] = route.split(" ");
      const response = await fetch(install.url + path.replace(/{\w+}/g, "none"), {
        method,
        headers: token ? { authorization: `Bearer ${token}` } : {},
        redirect: "manual",
      });
      if (roles.indexOf(role) >= roles.indexOf(needed)) {
        expect([200, 201, 204, 400, 404], route).toContain(response.status);
        await response.body?.cancel();
      } else {
        expect(response.status, route).toBe(token ? 403 : 401);
        expect((await response.json()).detail).toContain(
          token ? `needs the ${needed} role` : "needs a token",
        );
      }
    }
  }
});

test("a token carries its holder's git identity, which must fit in a commit", async () => {
  const create = (...flags) => install.cli(["token", "create", "jane", "--role", "member", ...flags]);
  const { stdout: token } = await create("--email", "jane@example.com", "--full-name", "Jane Dœ");
  expect(await createClient({ url: () => install.url, token }).whoAmI()).toMatchObject({
    name: "jane",
    email: "jane@example.com",
    fullName: "Jane Dœ",
  });
  expect((await create("--full-name", "Jane <x>")).stderr).toContain("fullName must be one line");
  expect((await create("--email", "a\nb")).stderr).toContain("email must be an address");
});
