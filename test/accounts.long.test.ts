import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { bash, done, fixes, hang, plans, repoIn, submit } from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

let install;
let client;
beforeAll(async () => {
  install = await startInstall({ agent: claudeBin, args: ["--memory", "64G"] });
  client = install.client;
});
afterAll(() => install.stop());

/** An account replaces the daemon's model address too, so each needs the scripted one. */
function addAccount(label, variables = { ANTHROPIC_API_KEY: randomUUID() }, more = {}) {
  const { ANTHROPIC_BASE_URL } = install.env;
  return client.createAccount({ label, variables: { ANTHROPIC_BASE_URL, ...variables }, ...more });
}

function folderWith(name, file, text = "{}") {
  const folder = join(install.env.HOME, name);
  mkdirSync(folder, { recursive: true });
  if (file) writeFileSync(join(folder, file), text);
  return folder;
}

const listed = async ({ id }) => (await client.listAccounts()).items.find((each) => each.id === id);
const spentBy = async ({ id }) => (await client.spend()).byAccount.find(({ account }) => account.id === id);

function usageLimit(seconds, claim = "five_hour") {
  const headers = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-reset": String(Math.ceil(Date.now() / 1000) + seconds),
    "anthropic-ratelimit-unified-representative-claim": claim,
    "anthropic-ratelimit-unified-7d-utilization": "0.4",
    "anthropic-ratelimit-unified-7d-reset": String(Math.ceil(Date.now() / 1000) + 86_400),
  };
  return { status: 429, type: "rate_limit_error", message: "Limit reached.", headers };
}

test("two accounts labelled work bill their own folders, and a change starts a fresh conversation", async () => {
  const withKey = (key) =>
    addAccount(
      "work",
      {},
      { folder: folderWith(key, "settings.json", JSON.stringify({ apiKeyHelper: `echo ${key}` })) },
    );
  const [first, second] = [await withKey("first-key"), await withKey("second-key")];
  await expect(submit(install, [], { settings: { account: "work" } })).rejects.toThrow(
    [first, second]
      .map(({ id, folder, createdAt }) => `${id} (${folder}, added by admin on ${createdAt.slice(0, 10)})`)
      .join(" and "),
  );

  const task = await submit(install, [plans(), fixes], { projectSettings: { account: first.id } });
  const { costUsd: planned } = await task.settled();
  const finished = await task.run({ account: second.id });
  expect(finished).toMatchObject({ state: "done", agent: { login: expect.stringContaining(second.folder) } });
  expect(task.requests.map(({ apiKey }) => apiKey)).toEqual(["first-key", "second-key", "second-key"]);
  expect(new Set((await task.events("agent_started")).map((event) => event.conversation)).size).toBe(2);
  expect(await task.events("notice")).toEqual([]);

  await expect(client.removeAccount(first.id)).rejects.toThrow("is used by project");
  await client.removeAccount(second.id);
  expect(planned).toBeGreaterThan(0);
  expect(await spentBy(first)).toMatchObject({ tasks: 1, costUsd: planned, equivalentUsd: null });
  expect((await spentBy(second)).costUsd).toBeCloseTo(finished.costUsd - planned, 6);
  const { byProject } = await client.spend();
  expect(byProject.find(({ project }) => project.id === task.project)).toMatchObject({
    tasks: 1,
    costUsd: finished.costUsd,
  });
  await expect(task.reply({ text: "More." })).rejects.toThrow("has been removed");
});

test("the daemon's key does not reach the agent, and the account's reaches no log, answer or test", async () => {
  const token = `made-up-${randomUUID()}`;
  const added = await install.cli(
    [
      "account",
      "add",
      "plan",
      "--variable",
      "ANTHROPIC_BASE_URL",
      "--ask",
      "CLAUDE_CODE_OAUTH_TOKEN",
      "--json",
    ],
    { input: `${token}\n` },
  );
  const account = JSON.parse(added.stdout);
  const turn = [bash("env"), { ...fixes[0], text: `It is ${token}.` }, done()];
  const task = await submit(install, [plans(), turn], {
    settings: { account: "plan", shell: "any", test: 'test -z "$CLAUDE_CODE_OAUTH_TOKEN" && node check.js' },
  });
  expect(await task.run()).toMatchObject({ state: "done", settings: { account: account.id } });
  expect(new Set(task.requests.map(({ apiKey }) => apiKey))).toEqual(new Set([token]));
  const [printed] = task.requests.at(-1).toolResults;
  expect(printed).toContain(`SHONIN_TASK=${task.id}`);
  expect(printed).not.toContain(install.env.ANTHROPIC_API_KEY);
  expect((await task.events("agent_started"))[0].agent.login).toBe(
    `account plan (${account.id}): the subscription token in CLAUDE_CODE_OAUTH_TOKEN`,
  );
  expect(JSON.stringify([await task.events(), await client.listAccounts(), install.log])).not.toContain(
    token,
  );
  expect((await install.cli(["account", "spend"])).stdout).toMatch(
    /plan \(\w+\) +1 task +\$[\d.]+ API equivalent, not billed/,
  );
});

test("a folder that is not logged in parks at once, with the command that logs in", async () => {
  const { id, folder } = await addAccount("empty", {}, { folder: folderWith("empty") });
  const task = await submit(install, [plans()], { settings: { account: "empty" } });
  const { parked } = await task.settled();
  expect(parked.message).toContain(`Account empty (${id}, ${folder})`);
  expect(parked.message).toContain(`CLAUDE_CONFIG_DIR='${folder}' claude auth login`);
  expect(task.requests).toEqual([]);
  const { agent } = await client.dryRun({ project: task.project, settings: { account: id } });
  expect(agent.problem).toBe(parked.message);
  await expect(client.removeAccount(id)).rejects.toThrow(`task ${task.id}`);
  expect(await task.reply({ settings: { account: "default" } })).toMatchObject({
    state: "awaiting_approval",
  });
});

test("an account runs no more agents than its concurrency, and holds up no other", async () => {
  const account = await addAccount("narrow", undefined, { concurrency: 1 });
  const settings = { account: account.id };
  const first = await submit(install, [[hang]], { settings });
  await first.turn(0);
  const second = await submit(install, [plans()], { settings });
  await (await submit(install, [plans()])).settled();
  expect(await second.get()).toMatchObject({ state: "queued" });
  expect(await listed(account)).toMatchObject({ running: 1 });
  expect(await spentBy(account)).toMatchObject({ unreportedTasks: 1, costUsd: null, equivalentUsd: null });
  await client.cancel(first.id);
  expect(await second.settled()).toMatchObject({ state: "awaiting_approval" });
});

test("at a usage limit all the account's tasks wait, and a reply wakes one", async () => {
  const account = await addAccount("limited", { CLAUDE_CODE_OAUTH_TOKEN: randomUUID() });
  const settings = { account: account.id };
  const waits = (task) => eventually(async () => expect((await task.get()).waiting?.for).toBe("rate_limit"));
  const first = await submit(install, [[usageLimit(3600)]], { settings });
  await waits(first);
  const second = await submit(install, [plans()], { settings });
  await waits(second);
  const { limitedUntil, windows } = await listed(account);
  expect(await second.get()).toMatchObject({ waiting: { until: limitedUntil }, attempts: 0, settings });
  expect(await second.events("step_started")).toEqual([]);
  expect(windows).toContainEqual(
    expect.objectContaining({ name: "five_hour", status: "rejected", resetsAt: limitedUntil }),
  );
  expect(windows).toContainEqual(expect.objectContaining({ name: "seven_day", used: 0.4 }));
  expect((await install.cli(["account"])).stdout).toMatch(/5-hour window: limit reached.*last seen/);

  expect(await second.reply()).toMatchObject({ state: "awaiting_approval" });
  expect(await listed(account)).toMatchObject({ limitedUntil: null });
  expect(first.requests).toHaveLength(1);
});

test("one model's limit holds only the task that met it", async () => {
  const account = await addAccount("partly limited", { CLAUDE_CODE_OAUTH_TOKEN: randomUUID() });
  const task = await submit(install, [[usageLimit(3600, "seven_day_opus")]], {
    settings: { account: account.id },
  });
  await eventually(async () => expect((await task.get()).waiting?.for).toBe("rate_limit"));
  expect(await listed(account)).toMatchObject({ limitedUntil: null });
});

test("the default account's tasks go on by themselves at the reset", async () => {
  const own = await startInstall({
    agent: claudeBin,
    env: { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "made-up-token" },
  });
  try {
    const first = await submit(own, [[() => usageLimit(5)], plans()]);
    await eventually(async () => expect(await first.events("waiting_began")).toHaveLength(1));
    const [{ until }] = await first.events("waiting_began");
    const second = await submit(own, [plans()]);
    for (const task of [first, second]) {
      expect(await task.settled()).toMatchObject({ state: "awaiting_approval", attempts: 0 });
      expect((await task.events("step_started")).at(-1).at >= until).toBe(true);
    }
  } finally {
    await own.stop();
  }
});

test("profiles are offered on a terminal, and a project bills to one by its label", async () => {
  const folder = folderWith(
    ".claude-team",
    "settings.json",
    JSON.stringify({ env: { ANTHROPIC_BASE_URL: install.env.ANTHROPIC_BASE_URL } }),
  );
  const codex = folderWith(".codex_home", "auth.json");
  folderWith(".claude-notes");
  const offered = (await client.listProfiles()).items.filter(({ label }) => label !== "claude");
  expect(offered).toEqual([
    { agent: "claude", folder, label: "team" },
    { agent: "codex", folder: codex, label: "home" },
  ]);
  await client.createAccount({ label: "usual", folder: install.env.CLAUDE_CONFIG_DIR });

  const terminal = openTerminal([process.execPath, shoninBin, "account", "add"], {
    cwd: install.folder,
    env: install.env,
  });
  for (const [question, answer] of [
    [`Add ${folder}`, "y"],
    ["[team]", ""],
    [`Add ${codex}`, "n"],
  ]) {
    await terminal.shows(question);
    terminal.type(answer);
  }
  await terminal.shows("[exit 0]");
  const { id } = (await client.listAccounts()).items.find(({ label }) => label === "team");
  const set = await install.cli(["project", "set", "--account", "team", "--json"], {
    cwd: repoIn(install).path,
  });
  const project = JSON.parse(set.stdout);
  expect(project.settings).toEqual({ account: id });
  await expect(client.dryRun({ project: project.id, settings: { agent: "codex" } })).rejects.toThrow(
    "is for claude",
  );
  await expect(client.createAccount({ label: "again", folder: `${folder}/` })).rejects.toThrow(
    "already account team",
  );
});

test("a secret in a flag is refused, and not repeated", async () => {
  const { exitCode, all } = await install.cli(["account", "add", "ci", "--variable", "KEY=made-up-secret"]);
  expect(exitCode).not.toBe(0);
  expect(all).toContain("take only a name");
  expect(all).not.toContain("made-up-secret");
});
