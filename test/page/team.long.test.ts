import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "@shonin/client/client";
import { defaultSettings, projectOnlyKeys } from "@shonin/core/project/settings";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser, openPage } from "../support/browser.ts";
import { startInstall } from "../support/daemon.ts";
import { needs } from "../support/needs.ts";
import { fixes, plans, repoIn, submit, sum, sumProject } from "../support/scenario.ts";

describe.skipIf(!needs("chromium"))("running a team from the page", () => {
  let browser;
  let install;
  let client;
  let page;
  let project;
  let tasks;
  let login;
  const people = {};

  const button = (name, within = page) =>
    within.getByRole("button", { name, exact: typeof name === "string" });
  const field = (name, within = page) => within.getByLabel(name, { exact: true });
  const region = (name) => page.getByRole("region", { name, exact: true });
  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const row = (label) => page.getByRole("listitem").filter({ has: page.getByText(label, { exact: true }) });
  const buttons = (within = page.getByRole("main")) => within.getByRole("button").allInnerTexts();
  const stored = () => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  const saved = async () => (await client.getProject(project)).settings;
  const projectIds = async () => (await client.listProjects()).items.map(({ id }) => id);
  /** With no page load, which is what a test here would spend most of its time on. */
  const go = (path) => page.evaluate((to) => history.pushState(null, "", to), path);

  async function signIn({ token }) {
    await field("Token").fill(token);
    await button("Sign in").click();
    await button("Sign out").waitFor();
  }

  async function become(person) {
    await button("Sign out").click();
    await signIn(person);
  }

  async function edit(label, text, how = "fill") {
    await button(`Edit ${label.toLowerCase()}`).click();
    await field(label)[how](text);
    await button("Save").click();
  }

  async function set(label, text, shown, how) {
    await edit(label, text, how);
    await button("Save").waitFor({ state: "detached" });
    await see(shown, row(label));
  }

  beforeAll(async () => {
    [browser, install] = await Promise.all([launchBrowser(), startInstall()]);
    ({ client } = install);
    const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = install.env;
    login = { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL };
    for (const [name, role] of Object.entries({ vera: "viewer", mel: "member", abe: "approver" }))
      people[role] = await client.createToken({ name, role });
    const as = ({ token }) => ({ ...install, client: createClient({ url: install.url, token }) });
    const account = await client.createAccount({ label: "old", variables: login });
    const finished = await submit(install, [plans(), fixes, fixes], { settings: { account: account.id } });
    const shared = { repo: finished.repo, project: finished.project };
    const asks = [{ text: "Which sum?\n\nSHONIN: question" }];
    tasks = {
      finished,
      planned: await submit(as(people.member), [plans()], shared),
      asking: await submit(as(people.member), [asks], shared),
      approvers: await submit(as(people.approver), [plans()], shared),
    };
    ({ project } = finished);
    [{ page }] = await Promise.all([
      openPage(browser, install),
      finished.run(),
      ...Object.values(tasks).map((task) => task.settled()),
    ]);
    await client.removeAccount(account.id);
    await client.createAccount({ label: "standing", variables: login });
    await page.goto("/projects");
  }, 120_000);
  beforeEach(async () => {
    const unset = Object.keys(await saved()).filter((key) => key !== "mutation");
    if (unset.length > 0) await client.updateProject(project, { unset });
    if ((await page.evaluate(() => localStorage["shonin.owner"])) !== "admin")
      await page.goto((await client.createSignInLink()).path);
    await go("/");
    await region("Finished").waitFor();
  });
  afterAll(async () => {
    await browser?.close();
    await install?.stop();
  });

  test("every setting has a row, and each shape can be set and reset", async () => {
    await go(`/projects/${project}`);
    await see("node check.js", row("Test command"));
    expect((await page.locator("li small code").allInnerTexts()).sort()).toEqual(
      [...Object.keys(defaultSettings), ...projectOnlyKeys].filter((key) => key !== "env").sort(),
    );
    await set("Budget", "7.5", "$7.50");
    await set("Separate approver", "on", /^on$/, "selectOption");
    await set("Allowed commands", "docker compose\nmake", "make");
    await set("Denied commands", '[[deny]]\ncommand = "stryker run"\nreason = "slow"', "stryker run: slow");
    expect(await saved()).toEqual({
      mutation: false,
      budgetUsd: 7.5,
      separateApprover: true,
      allow: ["docker compose", "make"],
      deny: [{ command: "stryker run", reason: "slow" }],
    });
    await see(/^off$/, row("Mutation"));
    await button("Reset denied commands").click();
    await see("not set", row("Denied commands"));
    expect(await saved()).not.toHaveProperty("deny");
  });

  test.each([
    ["Budget", "0", /above 0; got 0$/],
    ["Memory", "1K", /at least "64M"/],
    ["Services", 'test = "true"', /Only services can be set here/],
  ])("a wrong %s gets a message about the value", async (label, text, message) => {
    await go(`/projects/${project}`);
    await edit(label, text);
    await see(message, page.getByRole("alert"));
    await button("Cancel").click();
  });

  test("secrets and the held-out check go in, and never come back", async () => {
    await go(`/projects/${project}`);
    await field("Secret's name").fill("NPM_TOKEN");
    await field("Its value").fill("hush-one");
    await button("Save secret").dblclick();
    await see("set, and hidden", row("NPM_TOKEN"));
    await set("Held-out check", "node hush-two.js", "set, and hidden");
    await button("Edit held-out check").click();
    expect([await field("Held-out check").inputValue(), await field("Its value").inputValue()]).toEqual([
      "",
      "",
    ]);
    expect((await page.content()) + (await stored())).not.toContain("hush-");
    await button("Cancel").click();
    await button("Reset held-out check").click();
    await button("Remove NPM_TOKEN").click();
    await button("Keep NPM_TOKEN").click();
    expect(await saved()).toHaveProperty("env.NPM_TOKEN");
    await button("Remove NPM_TOKEN").click();
    await button("Remove for good").click();
    await expect
      .poll(async () => Object.keys(await saved()).filter((key) => /env|holdout/.test(key)))
      .toEqual([]);
  });

  test("a double click adds one project, whose wrong shonin.toml stands beside its settings", async () => {
    const { path } = repoIn(install, { ...sumProject, "shonin.toml": 'memory = "lots"\n' });
    const before = await projectIds();
    for (const repo of [path, `${path}/`]) {
      await go("/projects");
      await field("Repository").fill(repo);
      await button("Add project").dblclick();
      await see("shonin.toml, line 1", page.getByRole("alert"));
    }
    const added = (await projectIds()).filter((id) => !before.includes(id));
    expect(added).toHaveLength(1);
    await see("not known", row("Test command"));
    await set("Test command", "make check", "make check");

    renameSync(path, `${path}-moved`);
    await set("Repository", `${path}-moved`, "-moved");
    expect((await client.getProject(added[0])).repo).toBe(`${path}-moved`);
  });

  test("a removal says what goes and asks, and names the tasks in its way", async () => {
    const before = await projectIds();
    const { id } = await client.createProject({ repo: repoIn(install).path });
    await client.updateProject(id, { settings: { env: { DEPLOY_KEY: "hush-three" } } });
    await go(`/projects/${id}`);
    await button("Remove project…").click();
    await see("1 secret: DEPLOY_KEY", region("Removal"));
    await button("Remove for good").click();
    await button("Add project").waitFor();
    expect(await projectIds()).toEqual(before);

    await go(`/projects/${project}`);
    await button("Remove project…").click();
    await see(/4 tasks.*statistics.*account's spend/, region("Removal"));
    expect(await region("Removal").getByRole("link", { name: "Fix the sum" }).count()).toBe(3);
    expect(await buttons(region("Removal"))).toEqual(["Keep the project"]);
  });

  test("accounts with one label are told apart, and take several variables", async () => {
    const folder = join(install.folder, "profile");
    await go("/accounts");
    const form = page.getByRole("form", { name: "Add an account" });
    await field("Label", form).fill("work");
    await form.getByLabel("Configuration folder").fill(folder);
    await button("Add account").click();
    await see(`There is no folder ${folder}`);
    mkdirSync(folder);
    await button("Add account").dblclick();
    await see(`${folder}, added by admin on`);
    expect(await page.getByRole("alert").count()).toBe(0);

    const { id } = await client.createAccount({
      label: "work",
      variables: { ANTHROPIC_API_KEY: "made-up-key-of-some-length-7f3a", SPARE: "1" },
    });
    await go("/new");
    await page
      .getByRole("option", { name: "work (key …7f3a, added by admin on" })
      .waitFor({ state: "attached" });
    expect(await page.getByRole("option", { name: `work (${folder}, added by admin on` }).count()).toBe(1);

    await go("/accounts");
    await button(/^Edit work \(key/).click();
    const editor = page.getByRole("form", { name: "Edit work" });
    await button("Remove SPARE").click();
    await button("Another variable", editor).click();
    await field("Variable", editor).fill("ANTHROPIC_BASE_URL");
    await editor.getByLabel("Its value").fill(login.ANTHROPIC_BASE_URL);
    await button("Save account").click();
    await editor.waitFor({ state: "detached" });
    const edited = (await client.listAccounts()).items.find((each) => each.id === id);
    expect([edited.keyEnding, edited.variables.sort()]).toEqual(["7f3a", Object.keys(login)]);

    await go(`/projects/${project}`);
    await set("Account", id, "work (key …7f3a", "selectOption");
  });

  test("a double click makes one token, which shows when it was made and used", async () => {
    await go("/tokens");
    await field("Name").fill("tom");
    await button("Create token").dblclick();
    await region("New token").waitFor();
    await see(
      /Made .* by admin · Never used/,
      page.getByRole("list", { name: "Tokens" }).locator(row("tom")),
    );
    await see("Last used", row("mel"));
    expect((await client.listTokens()).items.filter(({ name }) => name === "tom")).toHaveLength(1);
  });

  const gate = ["Cancel task", "Send back", "Edit plan"];
  const more = ["Merge into main", "Ask for more", "Recheck"];
  test.each([
    ["viewer", [], { planned: [], asking: [], finished: [] }],
    [
      "member",
      ["asking"],
      { planned: gate, asking: ["Cancel task", "Send reply"], approvers: [], finished: [] },
    ],
    [
      "approver",
      ["asking", "planned"],
      { planned: [...gate, "Approve plan"], approvers: gate, finished: more },
    ],
  ])("the %s is offered only what they can do", async (role, waiting, offers) => {
    await client.updateProject(project, { settings: { separateApprover: true } });
    await become(people[role]);
    await region("Needs someone else").waitFor();
    const listed = () =>
      region("Needs you")
        .getByRole("link")
        .evaluateAll((all) => all.map((link) => link.pathname));
    await expect.poll(listed).toEqual(waiting.map((name) => `/tasks/${tasks[name].id}`));
    expect(await page.title()).toBe(`${waiting.length > 0 ? `(${waiting.length}) ` : ""}Inbox · shonin`);
    const links = await page.getByRole("banner").getByRole("link").allInnerTexts();
    expect([links.includes("Tokens"), links.includes("New task")]).toEqual([false, role !== "viewer"]);

    const screens = {
      "/projects": tasks.finished.repo.path,
      [`/projects/${project}`]: "Separate approver",
      "/accounts": "standing",
    };
    for (const [path, text] of Object.entries(screens)) {
      await go(path);
      await see(text);
      expect(await buttons(), path).toEqual([]);
    }
    for (const [name, offered] of Object.entries(offers)) {
      await go(`/tasks/${tasks[name].id}?tab=plan`);
      await see(tasks[name].prompt.split("\n").at(-1));
      const decisions = (await buttons()).filter(
        (text) => !/^(Copy|Attach|Reword|Choose|Use another)/.test(text),
      );
      expect(decisions.sort(), name).toEqual(offered.toSorted());
    }
  });

  test("a task whose account was removed asks for another, when done and at a park", async () => {
    await become(people.approver);
    await go(`/tasks/${tasks.finished.id}`);
    await button("Ask for more").click();
    const choice = page.getByLabel("This task's account was removed");
    await choice.waitFor();
    await field("Reply").fill("Say more");
    await button("Send reply").click();
    await see("Another must be chosen first", page.getByRole("alert"));
    expect((await tasks.finished.get()).verification.kind).toBe("server");

    const { repo, id } = tasks.finished;
    writeFileSync(join(repo.path, "sum.js"), sum.stillBroken(1));
    repo.git("commit", "-am", "Conflict with the task");
    await client.merge(id);
    await see("There is no account", region("What the task needs"));
    await choice.selectOption("default");
    await button("Send reply").click();
    await expect.poll(async () => (await tasks.finished.get()).settings.account).toBeNull();
    await tasks.finished.settled();
  });

  test("a notification goes only to a person who can act", async () => {
    await page.evaluate(() => {
      window.told = [];
      window.Notification = class {
        static permission = "granted";
        constructor(title) {
          window.told.push(title);
        }
      };
      localStorage["shonin.notify"] = "on";
    });
    const repo = repoIn(install);
    const own = { repo, project: (await client.createProject({ repo: repo.path })).id };
    const connected = page.waitForResponse(/\/v1\/events/);
    await become(people.member);
    await connected;
    await page.evaluate(() => window.told.splice(0));
    const member = { ...install, client: createClient({ url: install.url, token: people.member.token }) };
    for (const turn of [plans(), [{ text: "Which?\n\nSHONIN: question" }]]) {
      const task = await submit(member, [turn], own);
      onTestFinished(() => client.cancel(task.id));
      await task.settled();
    }
    await expect.poll(() => page.evaluate(() => window.told)).toEqual(["The agent asks"]);
  });

  async function leaveDrafts() {
    await go("/new");
    await page.getByLabel("What should the agent do?").fill("private words");
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "private.log", mimeType: "text/plain", buffer: Buffer.from("log") });
    await see("private.log");
    await page.evaluate(
      (id) => localStorage.setItem(`shonin.comments-note.${id}`, '"private note"'),
      tasks.finished.id,
    );
  }

  async function expectNoDrafts() {
    expect(await page.getByLabel("What should the agent do?").inputValue()).toBe("");
    expect((await page.getByRole("main").innerText()) + (await stored())).not.toContain("private");
  }

  test("drafts go at sign-out, and when another person's link signs in", async () => {
    await become(people.member);
    await leaveDrafts();
    await button("Sign out").click();
    await field("Token").waitFor();
    expect(await stored()).not.toContain("private");
    await signIn(people.member);
    await expectNoDrafts();

    await leaveDrafts();
    await page.goto(`${(await client.createSignInLink()).path}&to=/new`);
    await expectNoDrafts();
  });

  test("a session that is revoked, or expires, says why", async () => {
    const leaver = await client.createToken({ name: "lea", role: "member" });
    await become(leaver);
    await leaveDrafts();
    await client.revokeToken(leaver.id);
    await see("your token was revoked");
    expect(await stored()).not.toContain("private");

    // Signed in over the API, so that a slow page cannot miss the token's short life.
    const { token } = await client.createToken({
      name: "eve",
      role: "member",
      expiresAt: new Date(Date.now() + 3000).toISOString(),
    });
    const response = await page.request.post("/sign-in", { data: { token } });
    await page.evaluate(
      (key) => Object.assign(localStorage, { "shonin.key": key, "shonin.owner": "eve" }),
      response.headers()["shonin-session-key"],
    );
    await page.reload();
    await see("your token has expired");
  });
});
