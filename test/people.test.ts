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
    "GET /v1/events",
    "GET /v1/projects",
    "GET /v1/projects/{id}",
    "GET /v1/projects/{id}/backlog",
    "GET /v1/tasks",
    "GET /v1/tasks/{id}",
    ...["events", "log", "snapshot", "diff", "bundle", "receipt", "artifacts/{artifact}"].map(
      (part) => `GET /v1/tasks/{id}/${part}`,
    ),
    "POST /v1/session/links",
    "DELETE /v1/session",
  ],
  member: [
    "POST /v1/tasks",
    "POST /v1/tasks/dry-run",
    "POST /v1/projects/{id}/backlog/tasks",
    ...["revise", "reply", "recheck", "cancel"].map((verb) => `POST /v1/tasks/{id}/${verb}`),
  ],
  approver: ["POST /v1/tasks/{id}/approve", "POST /v1/tasks/{id}/accept", "POST /v1/tasks/{id}/merge"],
  admin: [
    "POST /v1/projects",
    "PATCH /v1/projects/{id}",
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
