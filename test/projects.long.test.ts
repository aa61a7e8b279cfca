import { existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "@shonin/client/client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { gitIn } from "./support/repo.ts";
import { done, fixes, handleOn, plans, repoIn, script, submit, sum, writes } from "./support/scenario.ts";

let install;
let client;
beforeAll(async () => {
  install = await startInstall();
  ({ client } = install);
});
afterAll(() => install.stop());

const cli = (...args) => install.cli(args);

test("a repository is one project, however it is spelt and however often it is added", async () => {
  const { path } = repoIn(install);
  const added = await Promise.all(
    [path, `${path}/`, `${path}/.`].map((repo) => client.createProject({ repo })),
  );
  expect(new Set(added.map(({ id }) => id)).size).toBe(1);
  await expect(client.createProject({ repo: path, settings: { test: "x" } })).rejects.toThrow(
    "already, with other settings",
  );
  expect((await client.createProject({ repo: path, name: "second" })).id).not.toBe(added[0].id);
  expect((await client.getProject(added[0].id.slice(0, 6))).id).toBe(added[0].id);
});

test("a dotted setting keeps the rest of the project's table", async () => {
  const settings = { checks: { lint: "make lint", types: "tsc" }, review: { agent: "codex" } };
  const { id } = await client.createProject({ repo: repoIn(install).path, settings });
  await cli("project", "set", "--project", id, "--set", "checks.types=false", "--set", "review.model=o3");
  expect((await client.getProject(id)).settings).toEqual({
    checks: { lint: "make lint", types: false },
    review: { agent: "codex", model: "o3" },
  });
});

test("a project follows its repository to a new place, and its stranded task goes on", async () => {
  const task = await submit(install, [plans(), fixes]);
  await task.settled();
  await expect.poll(async () => (await task.get()).baseline.status).not.toBe("pending");
  const repo = `${task.repo.path}-moved`;
  renameSync(task.repo.path, repo);
  await expect(client.createTask({ project: task.project, prompt: "More" })).rejects.toThrow(
    "project set --repo",
  );
  expect((await task.run()).parked.message).toContain(task.repo.path);

  const other = repoIn(install, { other: "history" }).path;
  await expect(client.updateProject(task.project, { repo: other })).rejects.toThrow("shares no history");
  const masked = `${install.url.replace("://", "://(hidden)@")}/new.git`;
  await expect(client.updateProject(task.project, { repo: masked })).rejects.toThrow("credential again");
  const hint = `shonin project set --project ${task.project} --repo ${repo}`;
  expect((await cli("backlog", "--repo", repo)).stderr).toContain(hint);
  const set = await cli("project", "set", "--repo", repo, "--budget", "7.5", "--no-setup");
  expect(set.stdout).toMatch(new RegExp(`${task.project} · ${repo}`));
  expect(set.stdout).toMatch(/(?=.*budgetUsd +\$7\.50)(?=.*setup +off)/s);
  const { branch, verification } = await task.settled();
  expect([verification?.kind, gitIn(repo, "show", `${branch}:sum.js`)]).toEqual(["server", sum.fixed.trim()]);
});

test("the statistics count a project's tasks, and a removal takes all but its branches", async () => {
  const attachments = [(await client.upload("a.log", Buffer.from("log"))).id];
  const projectSettings = { env: { TOKEN: "a-secret-value" } };
  const task = await submit(install, [plans(), writes(sum.stillBroken(1)), fixes], {
    projectSettings,
    attachments,
  });
  await task.settled();
  await expect(client.removeProject(task.project)).rejects.toThrow(`unfinished tasks: ${task.id}`);
  const { branch, costUsd } = await task.run();
  await client.merge(task.id);
  await expect.poll(async () => (await task.get()).merge.status).toBe("merged");
  const stats = (query) => client.stats(query).then(({ isComplete, total }) => isComplete && total);
  await expect
    .poll(() => stats({ project: task.project }))
    .toMatchObject({ merged: 1, claims: 2, falseClaims: 1, perMerged: { costUsd } });
  expect(await client.projectContents(task.project)).toMatchObject({
    tasks: 1,
    unfinished: [],
    secrets: ["TOKEN"],
  });

  expect((await cli("stats", "--project", task.project.slice(0, 6), "--days", "3")).stdout).toMatch(
    /Merged +·[·█]{2} +1\n.*False "done" +\S+ +1 of 2/s,
  );

  const mirrors = () => readdirSync(join(install.home, "mirrors")).length;
  const before = mirrors();
  const unasked = await cli("project", "remove", task.project);
  expect(unasked).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/1 task,.*statistics.*account's spend.*1 secret: TOKEN.*add --yes/s),
  });
  expect((await cli("project", "remove", task.project, "--yes")).exitCode).toBe(0);
  await expect(task.get()).rejects.toThrow("There is no task");
  expect([mirrors(), existsSync(join(install.home, "tasks", task.id))]).toEqual([before - 1, false]);
  expect(task.repo.git("branch", "--list", branch)).toContain(branch);
  expect((await stats()).merged).toBe(0);
  await expect(submit(install, [], { attachments })).rejects.toThrow("There is no attachment");
  expect((await (await submit(install, [plans()], { repo: task.repo })).settled()).state).toBe(
    "awaiting_approval",
  );
});

test("a finished task keeps its verdict until its removed account is replaced", async () => {
  const folder = join(install.folder, "login");
  await expect(client.createAccount({ label: "work", folder })).rejects.toThrow("There is no folder");
  mkdirSync(folder);
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = install.env;
  const account = await client.createAccount({
    label: "work",
    folder,
    variables: { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL },
  });
  expect(account).toMatchObject({ createdBy: "admin", keyEnding: ANTHROPIC_API_KEY.slice(-4) });
  expect((await cli("account", "list")).stdout).toContain(`key …${account.keyEnding}, added by admin on`);
  const task = await submit(install, [plans(), fixes, [done()]], {
    settings: { account: account.id.slice(0, 7) },
  });
  await task.run();
  await client.removeAccount(account.id.slice(0, 7));
  await expect(task.reply({ text: "More" })).rejects.toThrow("has been removed");
  expect((await cli("reply", task.id, "More")).stderr).toMatch(/has been removed.*--account default/s);
  expect((await task.get()).verification.kind).toBe("server");
  expect((await task.reply({ text: "More", settings: { account: "default" } })).state).toBe("done");
});

test("a token says when it was last used, and goes by a prefix", async () => {
  const { id, lastUsedAt } = await client.createToken({ name: "unused", role: "viewer" });
  expect([lastUsedAt, (await client.listTokens()).items[0].lastUsedAt]).toEqual([null, expect.any(String)]);
  expect((await cli("token", "list")).stdout).toMatch(/\tunused\t.*\t\d{4}-\S+\tnever$/m);
  expect(await client.revokeToken(id.slice(0, 7))).toMatchObject({ id, state: "revoked" });
});

test("the CLI offers each role only what it may do", async () => {
  const tokens = {};
  for (const role of ["viewer", "member", "approver"])
    tokens[role] = (await client.createToken({ name: role, role })).token;
  const project = (await client.createProject({ repo: repoIn(install).path })).id;
  const member = createClient({ url: () => install.url, token: tokens.member });
  const { id } = await member.createTask({ project, prompt: script(install, [plans()]).prompt });
  await handleOn(install, id).settled();
  const offered = async (SHONIN_TOKEN) => {
    const run = (...args) => install.cli(args, { env: { SHONIN_TOKEN } });
    const [shown, inbox] = await Promise.all([run("show", id), run("list", "--inbox", "--project", project)]);
    return [[...new Set(shown.stderr.match(/(?<=shonin )\w+/g))].join(), inbox.stdout.includes(id)];
  };
  expect(await Promise.all(Object.values(tokens).map(offered))).toEqual([
    ["", false],
    ["revise,cancel", false],
    ["approve,revise,cancel", true],
  ]);
});
