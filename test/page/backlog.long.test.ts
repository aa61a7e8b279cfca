import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { standInBin } from "../support/agents.ts";
import { axeViolations, launchBrowser, openPage } from "../support/browser.ts";
import { startInstall } from "../support/daemon.ts";
import { needs } from "../support/needs.ts";
import { handleOn, repoIn } from "../support/scenario.ts";

const file = "docs/features/export.md";
const files = {
  [file]: `# Export

- [ ] Export a **report** as \`CSV\`, and quote the fields
  that hold a comma
- [ ] Add an output flag
- [ ] Describe it
- [ ] Announce it
`,
  // Its first "done" is false.
  ".stand-in.sh": "cat > /dev/null; echo work >> work.txt\n",
  "shonin.toml": 'test = "test $(wc -l < work.txt) -gt 1"\nbaseline = false\nmutation = false\n',
};

describe.skipIf(!needs("chromium"))("in a browser", () => {
  let install, browser, page, errors, repo, project;
  beforeAll(async () => {
    [install, browser] = await Promise.all([startInstall({ agent: standInBin }), launchBrowser()]);
    await install.client.createProject({ repo: repoIn(install).path, name: "another" });
    repo = repoIn(install, files);
    project = (await install.client.createProject({ repo: repo.path, name: "shop" })).id;
    ({ page, errors } = await openPage(browser, install));
  });
  afterAll(() => Promise.all([browser.close(), install.stop()]));

  const row = (text) => page.getByRole("listitem").filter({ hasText: text });
  const taskOf = async (index) =>
    handleOn(install, (await install.client.backlog(project)).items[index].task.id);

  test("a project goes by its name, an item is whole, and no Start is dropped or doubled", async () => {
    await page.goto("/backlog?project=shop");
    await row("quote the fields that hold a comma").locator("strong", { hasText: "report" }).waitFor();

    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    await page.route("**/backlog/tasks", (route) => held.then(() => route.continue()));
    await row("a comma").getByRole("button").dblclick();
    await row("output flag").getByRole("button").click();
    release();
    await page.getByText("0 of 4 ticked · 2 unfinished").waitFor();
    expect((await install.client.listTasks({ project })).items).toHaveLength(2);

    await page.goto("/?project=shop");
    await page.getByRole("link", { name: "output flag" }).waitFor();
    await page.goto("/new?project=shop");
    await expect.poll(() => page.getByLabel("Project", { exact: true }).inputValue()).toBe(project);
    expect(errors).toEqual([]);
  });

  test("only an approver may merge a verified item, which keeps its task when it is ticked", async () => {
    const task = await taskOf(0);
    await install.client.cancel((await taskOf(1)).id);
    await task.run();
    const buttons = {};
    for (const role of ["viewer", "member", "approver"]) {
      const { token } = await install.client.createToken({ name: role, role });
      const other = await openPage(browser, install, { isSignedIn: false });
      await other.page.goto("/backlog?project=shop");
      await other.page.getByLabel("Token").fill(token);
      await other.page.keyboard.press("Enter");
      await other.page.getByText("0 of 4 ticked · 1 verified and not merged").waitFor();
      const count = (name) => other.page.getByRole("button", { name }).count();
      buttons[role] = [await count(/^Start/), await count(/^Merge/)];
      await other.close();
    }
    expect(buttons).toEqual({ viewer: [0, 0], member: [4, 0], approver: [4, 1] });

    await page.goto("/backlog?project=shop");
    await page.getByRole("button", { name: "Merge into main" }).waitFor();
    await install.client.merge(task.id, { into: "missing", commitMessage: "Export it" });
    await page.getByRole("button", { name: "Merge into missing" }).click();
    await expect.poll(() => task.events("merge_finished")).toHaveLength(2);
    expect((await task.get()).merge).toMatchObject({ target: "missing", commitMessage: "Export it" });
    await install.client.merge(task.id);
    await page.getByText("1 of 4 ticked").waitFor();
    expect(await row("a comma").getByRole("link").getAttribute("href")).toBe(`/tasks/${task.id}`);
    expect(repo.git("show", `main:${file}`)).toContain("- [x] Export");
  });

  test("a chain whose first task is cancelled says so", async () => {
    await page.getByRole("button", { name: "Start all 3" }).click();
    await page.getByText("3 unfinished").waitFor();
    const next = await taskOf(2);
    await install.client.cancel((await taskOf(1)).id);
    await expect.poll(async () => (await next.get()).parked?.reason).toBe("setup");
    await page.reload();
    await row("Describe it").getByText("earlier task cancelled").waitFor();
    expect(await axeViolations(page)).toEqual([]);
    await row("Describe it").getByRole("link").click();
    await page.getByRole("heading", { name: "The task before it was cancelled" }).waitFor();
  });

  test("the statistics show a project and a period, as charts and as tables", async () => {
    await page.getByRole("link", { name: "Stats" }).click();
    const headline = (label) =>
      page.locator("dl > div", { hasText: label }).locator("dd").first().innerText();
    await expect
      .poll(() => Promise.all([/^Merged/, "Abandoned", "False"].map(headline)))
      .toEqual(["1", "2", "1 of 2"]);

    await page.getByLabel("Period").selectOption("Last 7 days");
    const chart = page.getByRole("region", { name: "Tasks merged and abandoned" });
    await expect.poll(() => chart.locator("tbody tr").count()).toBe(7);
    await chart.getByText("As a table").click();
    expect(await chart.getByRole("table").isVisible()).toBe(true);
    expect(await axeViolations(page)).toEqual([]);

    await page.getByLabel("Project", { exact: true }).selectOption("another");
    await chart.getByText("Nothing to draw").waitFor();
    expect(await headline("Cost")).toBe("unknown");

    const counting = { ...(await install.client.stats()), isComplete: false };
    await page.route("**/v1/stats*", (route) => route.fulfill({ json: counting }));
    await page.reload();
    await page.getByText("These figures are incomplete").waitFor();
    expect(errors).toEqual([]);
  });

  test.each([
    ["/backlog", ""],
    ["/new", ""],
    ["/", "shoop"],
  ])("at %s, a project that does not exist is not replaced by another", async (path, chosen) => {
    await page.goto(`${path}?project=shoop`);
    await page.getByRole("alert").getByText('There is no project "shoop"').waitFor();
    expect(await page.getByLabel("Project", { exact: true }).inputValue()).toBe(chosen);
  });
});
