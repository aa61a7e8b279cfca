import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { launchBrowser, openPage } from "../support/browser.ts";
import { startInstall } from "../support/daemon.ts";
import { needs } from "../support/needs.ts";
import {
  bash,
  done,
  fixes,
  handleOn,
  hang,
  plans,
  repoIn,
  script,
  submit,
  write,
} from "../support/scenario.ts";
import { baseCases, duration, suite, tempo } from "./projects.ts";

describe.skipIf(!needs("chromium"))("in a browser", () => {
  const args = [];
  let install;
  let browser;
  let page;
  let errors;
  beforeAll(async () => {
    [install, browser] = await Promise.all([startInstall({ args }), launchBrowser()]);
    // A page can find a restarted daemon only where it was.
    args.push("--port", new URL(install.url).port);
  });
  afterAll(() => Promise.all([browser?.close(), install?.stop()]));
  beforeEach(async () => {
    ({ page, errors } = await openPage(browser, install));
  });
  afterEach(async () => {
    await page.context().close();
    expect(errors).toEqual([]);
  });

  const button = (name) => page.getByRole("button", { name, exact: true });
  const field = (name, role = "textbox") => page.getByRole(role, { name });
  const follow = (name) => page.getByRole("banner").getByRole("link", { name }).first().click();
  const openTab = (name) => page.getByRole("tab", { name }).click();
  const see = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  const titleIs = (title) => expect.poll(() => page.title()).toBe(title);

  async function startTask(project, prompt) {
    await follow("New task");
    await field("Project", "combobox").selectOption(project);
    await field("What should the agent do?").fill(prompt);
    await button("Start planning").click();
    await page.waitForURL(/\/tasks\/\w+/);
    return handleOn(install, new URL(page.url()).pathname.split("/").at(-1));
  }

  test("a task goes from a new project to done", async () => {
    const halves = (ms) =>
      write("test/duration.test.js", suite(...baseCases.with(0, ["reads seconds", "90s", ms])));
    const model = script(install, [
      plans("Make a second shorter."),
      plans("Halve the length of a second."),
      [{ text: "Should minutes change too?" }],
      [write("src/duration.js", duration().replace("s: 1000", "s: 500")), done()],
      [halves("45_000"), done()],
      [hang],
    ]);
    await page.goto("/");
    await follow("Projects");
    await field("Repository").fill(repoIn(install, tempo, { name: "tempo" }).path);
    await button("Add project").click();
    await expect.poll(async () => (await install.client.listProjects()).items).toHaveLength(1);
    const task = await startTask((await install.client.listProjects()).items[0].id, model.prompt);

    await see("Make a second shorter.");
    await field("Note to the agent").fill("Say by how much.");
    await button("Send back").click();
    await see("Halve the length of a second.");
    expect((await model.turn(1)).prompt).toContain("Say by how much.");
    await page.getByText("Changes since revision 1").click();
    await see(/shorter/);

    await follow("Inbox");
    await titleIs("(1) Inbox · shonin");
    await page.locator(`a[href*="${task.id}"]`).click();
    await button("Approve plan").click();
    await see("Should minutes change too?");
    await field("Reply").fill("Leave minutes alone.");
    await button("Send reply").click();
    expect((await model.turn(3)).prompt).toContain("Leave minutes alone.");

    await button("Accept commit").waitFor();
    await see("Existing tests were changed");
    expect(await page.locator("body").innerText()).not.toContain("✓ verified");
    await openTab("Tests");
    await expect.poll(() => page.getByRole("tabpanel").innerText()).toMatch(/1 of \d+ failed/);
    await expect.poll(() => page.getByRole("tabpanel").innerText()).toMatch(/3 passed/);
    await button("Accept commit").click();
    await see("verified, 1 finding accepted");
    expect(await task.get()).toMatchObject({
      state: "done",
      plan: { revision: 2 },
      testRuns: [{ outcome: "failed" }, { outcome: "passed" }],
    });
    await follow("Inbox");
    await titleIs("Inbox · shonin");

    const row = page.locator(`a[href*="${task.id}"]`);
    await row.getByText("✓ verified").waitFor();
    await install.client.reply(task.id, { text: "Document it." });
    await row.getByText("✓ verified").waitFor({ state: "detached" });
    await row.click();
    await button("Cancel task").waitFor();
    expect(await page.locator("body").innerText()).not.toMatch(/\bverified\b/i);
    await install.client.cancel(task.id);
  });

  test("a gate whose base fails takes another test command, but not a blank one", async () => {
    const task = await submit(install, [plans(), fixes], { settings: { test: "node check.js && false" } });
    await page.goto(`/tasks/${task.id}`);
    await see("The tests already fail on the base commit");
    await button("Use another test command").click();
    await field("Test command").fill("");
    await button("Approve with this command").click();
    await see("The test command is blank");
    expect((await task.get()).state).toBe("awaiting_approval");

    await field("Test command").fill("node check.js");
    await button("Approve with this command").click();
    await see("✓ verified");
    expect((await task.get()).verification).toMatchObject({ kind: "server", command: "node check.js" });
  });

  test("the count in the title is live, and a cancel asks first", async () => {
    await page.goto("/");
    await titleIs("Inbox · shonin");
    const task = await submit(install, [plans()]);
    await titleIs("(1) Inbox · shonin");
    await page.locator(`a[href*="${task.id}"]`).click();
    await button("Cancel task").click();
    expect((await task.get()).state).toBe("awaiting_approval");
    await button("Yes, cancel").click();
    await button("Approve plan").waitFor({ state: "detached" });
    expect((await task.get()).state).toBe("cancelled");
    await follow("Inbox");
    await titleIs("Inbox · shonin");
  });

  test("markup in a plan stays text, and nothing in it is fetched", async () => {
    const markup = ["<script>window.ran = 1</script>", '<img src="/raw.png" onerror="window.ran = 1">'];
    const images = `![a chart](${install.url.replace("127.0.0.1", "localhost")}/remote.png) ![near](/near.png)`;
    const plan = [...markup, images, "[a link](javascript:window.ran=1)", "This is **bold**."].join("\n\n");
    const task = await submit(install, [plans(plan)]);
    await task.settled();
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));

    await page.goto(`/tasks/${task.id}?tab=plan`);
    await page.locator("strong", { hasText: "bold" }).waitFor();
    for (const tab of ["Plan", "Transcript"]) {
      await openTab(tab);
      for (const text of markup) await see(text);
      expect(await page.locator('main :is(img, script, [href^="javascript"])').count()).toBe(0);
    }
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    expect(requests.filter((url) => url.endsWith(".png"))).toEqual([]);
  });

  test("escape codes and reordering marks in a title, a plan and a log are spelt out", async () => {
    const [codes, spelt] = ["\x1bc\u202e", "\\x1bc\\u{202e}"];
    const model = script(install, [plans(`Plan ${codes}`)]);
    const task = await submit(install, [], { prompt: `Title ${codes}\n${model.prompt}` });
    await task.settled();
    await page.goto("/");
    const row = page.locator(`a[href*="${task.id}"]`);
    expect(await row.innerText()).toContain(`Title ${spelt}`);
    await row.click();
    await page.getByRole("heading", { name: `Title ${spelt}` }).waitFor();
    await page.getByRole("region", { name: "Plan to approve" }).getByText(`Plan ${spelt}`).waitFor();
    await expect.poll(() => page.title()).toContain(`Title ${spelt}`);
    await openTab("Transcript");
    await page.getByRole("tabpanel").getByText(`Plan ${spelt}`).first().waitFor();
  });

  test("two projects with one name stay apart", async () => {
    const twin = () =>
      install.client.createProject({ repo: repoIn(install, undefined, { name: "twin" }).path });
    const twins = [await twin(), await twin()];
    await page.goto("/");
    const tasks = [];
    for (const { id } of twins) tasks.push(await startTask(id, script(install, [plans()]).prompt));
    for (const [index, task] of tasks.entries()) expect((await task.get()).project).toBe(twins[index].id);

    await follow("Inbox");
    await page.locator(`a[href*="${tasks[0].id}"]`).waitFor();
    const filter = field("Project", "combobox");
    expect(new Set(await filter.getByRole("option", { name: "twin" }).allTextContents()).size).toBe(2);
    const shown = () =>
      page.locator('main a[href^="/tasks/"]').evaluateAll((all) => all.map((a) => a.pathname));
    for (const index of [1, 0]) {
      await filter.selectOption(twins[index].id);
      await expect.poll(shown).toEqual([`/tasks/${tasks[index].id}`]);
    }
  });

  test("a token signs in, and signing out lasts", async () => {
    await page.goto("/");
    await button("Sign out").click();
    await page.getByLabel("Token").waitFor();
    await page.reload();
    await page.getByLabel("Token").fill(install.token);
    // The feed fetches the lists again when it connects, and the sign-out may overtake those requests.
    expect(errors.splice(0).filter((error) => !error.includes("status of 401"))).toEqual([]);
    await button("Sign in").click();
    await button("Sign out").waitFor();
    expect(
      await page.evaluate(() => document.cookie + JSON.stringify([localStorage, sessionStorage])),
    ).not.toContain(install.token);
  });

  test("a restart mid-stream shows, and the transcript resumes with no gap or repeat", async () => {
    const notes = (...numbers) => numbers.map((n) => ({ ...bash("true"), text: `Note ${n}.` }));
    const task = await submit(install, [plans(), [...notes(1, 2, 3), hang], [...notes(4, 5, 6), ...fixes]]);
    await page.setViewportSize({ width: 1440, height: 3000 });
    await page.goto(`/tasks/${task.id}?tab=transcript`);
    await task.approve();
    await see("Note 3.");
    await expect.poll(() => task.requests.at(-1)).toMatchObject({ turn: 1, step: 3 });
    expect(errors).toEqual([]);

    const banner = page.getByRole("status").filter({ hasText: "Connection lost" });
    await install.kill("SIGTERM");
    await banner.waitFor();
    // The page is kept away until the task is done, so that it has something to catch up on.
    await page.context().setOffline(true);
    await install.start();
    expect((await task.settled()).state).toBe("done");
    await page.context().setOffline(false);
    await banner.waitFor({ state: "hidden" });

    await see("Note 6.");
    await see("✓ verified");
    const shown = (await page.getByRole("tabpanel").innerText()).match(/Note \d/g);
    expect(shown).toEqual([1, 2, 3, 4, 5, 6].map((n) => `Note ${n}`));
    errors = errors.filter((error) => !error.includes("net::ERR_"));
  });

  test("a new task can be given an account", async () => {
    const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = install.env;
    const variables = { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL };
    const account = await install.client.createAccount({ label: "work", variables });
    const project = await install.client.createProject({ repo: repoIn(install).path });
    await page.goto(`/new?project=${project.id}`);
    await field("Agent and account", "combobox").selectOption(`claude/${account.id}`);
    await page
      .getByRole("region", { name: "What will run" })
      .getByText(/^work \(key …\S+, added by admin/)
      .waitFor();
    const task = await startTask(project.id, script(install, [plans()]).prompt);
    expect(await task.settled()).toMatchObject({
      state: "awaiting_approval",
      settings: { agent: "claude", account: account.id },
    });
  });
});
