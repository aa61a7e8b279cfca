import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createClient } from "@shonin/client/client";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { gitIn } from "./support/repo.ts";
import { fixes, handleOn, plans, repoIn, script, submit, sum } from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

let install;
beforeAll(async () => {
  install = await startInstall({ env: { SHONIN_PUBLIC_URL: "https://team.example.com" } });
});
afterAll(() => install.stop());

async function person(name, role, more = {}) {
  const { id, token } = await install.client.createToken({ name, role, ...more });
  return { id, token, ...createClient({ url: () => install.url, token }) };
}

const get = (path, headers) => fetch(install.url + path, { headers });
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const refused = (call, text, status = 403) =>
  expect(call).rejects.toMatchObject({ status, message: expect.stringContaining(text) });

/** Its setup fails at once, so its tasks park without an agent. */
async function parkingProject() {
  const repo = repoIn(install);
  const { id } = await install.client.createProject({ repo: repo.path, settings: { setup: "exit 1" } });
  return { repo, project: id };
}

test("a member acts on their own tasks, by name, and changes no command in a reply", async () => {
  const { project } = await parkingProject();
  const [owner, rotated, other, lead] = await Promise.all([
    person("owner", "member"),
    person("owner", "member"),
    person("other", "member"),
    person("lead", "approver"),
  ]);
  const task = handleOn(install, (await owner.createTask({ project, prompt: "Fix it" })).id);
  await task.settled();

  for (const call of [
    () => other.cancel(task.id),
    () => other.reply(task.id, {}),
    () => other.revise(task.id, "No"),
    () => other.recheck(task.id),
  ])
    await refused(call(), "that owner submitted needs the approver role");
  await refused(owner.reply(task.id, { settings: { setup: false } }), "Setting setup");
  await refused(owner.reply(task.id, { settings: { budgetUsd: 11 } }), "budgetUsd above 10");

  await rotated.reply(task.id, { settings: { budgetUsd: 1 } });
  await lead.cancel(task.id);
  const decisions = (await task.events()).filter(({ by }) => by).map(({ type, by }) => `${type} ${by}`);
  expect(decisions).toEqual(["created owner", "settings_changed owner", "replied owner", "cancelled lead"]);
});

test("a member's toolchain reaches no step", async () => {
  const { project } = await parkingProject();
  const [member, lead] = await Promise.all([person("member", "member"), person("lead", "approver")]);
  await install.client.updateProject(project, { settings: { setup: 'echo "path is $PATH"; exit 1' } });
  const toolchain = { PATH: `/chosen:${install.env.PATH}` };
  for (const who of [member, lead]) {
    const task = handleOn(install, (await who.createTask({ project, prompt: "Fix it", toolchain })).id);
    await task.printed("path is ");
    expect(JSON.stringify(await task.events("command_output")).includes("/chosen")).toBe(who === lead);
  }
});

test("a token carries its holder's git identity, which must fit in a commit", async () => {
  const create = (...flags) =>
    install.cli(["token", "create", "jane", "--role", "member", ...flags], {
      env: { SHONIN_PUBLIC_URL: "" },
    });
  const { stdout: token, stderr } = await create("--email", "jane@example.com", "--full-name", "Jane Dœ");
  expect(stderr).toContain("shonin login https://team.example.com");
  expect(await createClient({ url: () => install.url, token }).whoAmI()).toMatchObject({
    name: "jane",
    email: "jane@example.com",
    fullName: "Jane Dœ",
  });
  expect((await create("--full-name", "Jane <x>")).stderr).toContain("fullName must be one line");
  expect((await create("--email", "a\nb")).stderr).toContain("email must be an address");
});

test("a member at another's gate is offered no decision, and goes on once an approver gives it", async () => {
  const task = await submit(install, [plans(), fixes]);
  await task.settled();
  const terminal = openTerminal([process.execPath, shoninBin, "watch", task.id], {
    env: { ...install.env, SHONIN_TOKEN: (await person("watcher", "member")).token },
  });
  await terminal.shows("Waiting for an approver. [d]etach");
  await task.run();
  await terminal.shows("[exit 0]");
});

test.each([
  ["backup", "saved"],
  ["reply", "3f9a", "--test", "true"],
])("%s is refused inside a step", async (...args) => {
  const { exitCode, stderr } = await install.cli(args, { env: { SHONIN_TASK: "3f9a" } });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("A task cannot")]);
});

test("from a laptop: log in, run, get a second approver, and check out into a stale clone", async () => {
  const repo = repoIn(install);
  const [laptop, clone] = [join(install.folder, "laptop"), join(install.folder, "clone")];
  gitIn(install.folder, "clone", repo.path, clone);
  gitIn(clone, "commit", "--allow-empty", "--message", "Not pushed");
  repo.commit("Not fetched");
  const cli = (args, options = {}) =>
    install.cli(args, { cwd: clone, ...options, env: { SHONIN_HOME: laptop, ...options.env } });

  const { stdout: token } = await install.cli([
    "token",
    "create",
    "dev",
    "--role",
    "approver",
    "--expires",
    "1d",
  ]);
  expect((await cli(["login", install.url], { input: "shonin_wrong" })).all).toContain("Nothing was saved");
  const terminal = openTerminal([process.execPath, shoninBin, "login", install.url], {
    cwd: clone,
    env: { ...install.env, SHONIN_HOME: laptop },
  });
  await terminal.shows("Token for");
  terminal.type(token);
  await terminal.shows(/as dev \(approver\).*\[exit 0\]/s);
  expect(terminal.screen()).not.toContain(token);
  expect(statSync(join(laptop, "login.json")).mode & 0o777).toBe(0o600);

  const { prompt } = script(install, [plans(), fixes]);
  expect((await cli(["run", prompt, "--detach"])).all).toContain("shonin project add");
  const { id: project } = await install.client.createProject({ repo: `file://${repo.path}` });
  const run = await cli(["run", prompt, "--detach"]);
  expect(run.stderr).toContain("unpushed commits are not included");
  const task = handleOn(install, run.stdout);
  await task.settled();

  await install.cli(["project", "set", "--project", project, "--set", "separateApprover=true"]);
  expect((await cli(["approve", task.id])).all).toMatch(/another\s+approver/);
  const { all: shown } = await cli(["show", task.id]);
  expect([shown.includes("shonin approve"), shown.includes("shonin revise")]).toEqual([false, true]);
  expect(await task.run()).toMatchObject({ state: "done", createdBy: "dev", approval: { by: "admin" } });
  expect((await cli(["checkout", task.id])).all).toContain("Switched to");
  expect(readFileSync(join(clone, "sum.js"), "utf8")).toBe(sum.fixed);
  expect((await cli(["doctor"])).stdout).toContain("dev (approver)");

  const heard = [];
  const elsewhere = createServer((request, response) => response.end(String(heard.push(request.url))));
  onTestFinished(() => elsewhere.close());
  await new Promise((resolve) => elsewhere.listen(0, "127.0.0.1", resolve));
  const env = { SHONIN_URL: `http://127.0.0.1:${elsewhere.address().port}` };
  expect((await cli(["list"], { env })).all).toContain("SHONIN_TOKEN");
  expect(heard).toEqual([]);

  await cli(["logout"]);
  expect(["login.json", "daemon.json"].filter((file) => existsSync(join(laptop, file)))).toEqual([]);
});

test.each(["revoked", "expired"])("a token that is %s loses its streams and cookies", async (state) => {
  const { id, token } = await person("leaver", "viewer", state === "expired" ? { expiresIn: "4s" } : {});
  const [signedIn, stream] = await Promise.all([
    fetch(`${install.url}/sign-in`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ token }),
    }),
    get("/v1/events", bearer(token)),
  ]);
  const cookie = {
    cookie: signedIn.headers.get("set-cookie").split(";")[0],
    "shonin-session-key": signedIn.headers.get("shonin-session-key"),
  };
  expect([stream.status, (await get("/v1/tasks", cookie)).status]).toEqual([200, 200]);

  const cutOff = expect(stream.text()).rejects.toThrow();
  if (state === "revoked") await install.client.revokeToken(id);
  await cutOff;
  for (const headers of [cookie, bearer(token)]) expect((await get("/v1/tasks", headers)).status).toBe(401);
  const { items } = await install.client.listTokens();
  expect(items.find((each) => each.id === id).state).toBe(state);
  expect(JSON.stringify(items)).not.toMatch(/shonin_|hash/);
});

test("the last admin stays, a revoked first token stays revoked, and there is a way back in", async () => {
  const { id } = await install.client.whoAmI();
  await refused(install.client.revokeToken(id), "last live admin", 409);
  await (await person("second", "admin")).revokeToken(id);

  await install.kill("SIGINT");
  await install.start();
  expect(await install.client.whoAmI()).toBeNull();

  await install.kill("SIGINT");
  rmSync(join(install.home, "token"));
  await install.start();
  expect(await install.client.whoAmI()).toMatchObject({ name: "admin", role: "admin" });
});

test("the rate limit refuses a flood, spares other tokens, and is waited out by the client", async () => {
  await install.kill("SIGINT");
  install.env.SHONIN_RATE_LIMIT = "3";
  await install.start();
  const [busy, calm] = [await person("busy", "viewer"), await person("calm", "viewer")];
  const flood = async (token) => {
    for (;;) {
      const responses = await Promise.all(Array.from({ length: 25 }, () => get("/v1/tasks", bearer(token))));
      const limited = responses.find(({ status }) => status === 429);
      if (limited) return `${limited.headers.get("retry-after")}: ${(await limited.json()).detail}`;
    }
  };

  expect(await flood("shonin_wrong")).toMatch(/^1: .*3 invalid tokens/);
  expect(await flood(busy.token)).toMatch(/^1: .*3 requests a second/);
  expect((await get("/v1/tasks", bearer(calm.token))).status).toBe(200);
  expect(await busy.whoAmI()).toMatchObject({ name: "busy" });
});
