import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { claudeBin, standInBin } from "../support/agents.ts";
import { launchBrowser, openPage } from "../support/browser.ts";
import { startInstall } from "../support/daemon.ts";
import { needs } from "../support/needs.ts";
import { bash, done, fixes, handleOn, hang, plans, repoIn, script, submit } from "../support/scenario.ts";

const png = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const hasChromium = needs("chromium");
let browser, install, page, errors;

const button = (name) => page.getByRole("button", { name, exact: true });
const press = (name) => button(name).click();
const field = (name) => page.getByRole("textbox", { name });
const region = (name) => page.getByRole("region", { name });
const see = (text, within = page) => within.getByText(text).first().waitFor();
const focused = () => page.evaluate(() => document.activeElement.textContent);
const choose = (...files) =>
  page
    .locator("input[type=file]")
    .setInputFiles(files.map(([name, buffer]) => ({ name, mimeType: "application/octet-stream", buffer })));

function hand(target, type, name, text) {
  return target.evaluate(
    (element, [type, name, text]) => {
      const data = new DataTransfer();
      data.items.add(new File([text], name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    [type, name, text],
  );
}

function withAgent(agent) {
  beforeAll(async () => {
    const args = [];
    install = await startInstall({ agent, args });
    // A page can find a restarted daemon only where it was.
    args.push("--port", new URL(install.url).port);
    ({ page, errors } = await openPage(browser, install));
  });
  afterEach(() =>
    expect(errors.splice(0).filter((error) => !/net::ERR_|dynamically|preload|409/.test(error))).toEqual([]),
  );
  afterAll(() => page.context().close().then(install.stop));
}

beforeAll(async () => {
  if (hasChromium) browser = await launchBrowser();
});
afterAll(() => browser?.close());

describe.skipIf(!hasChromium)("with the real claude", () => {
  withAgent(claudeBin);

  async function started(name) {
    await press(name);
    await page.waitForURL(/\/tasks\/\w+/);
    return handleOn(install, new URL(page.url()).pathname.split("/").at(-1));
  }

  test("a question with attachments is answered, followed up, and starts a task", async () => {
    await install.client.createProject({ repo: repoIn(install).path });
    const model = script(install, [[done("It **subtracts**.")], [done("Since the start.")], plans()]);
    await page.goto("/new");
    await page.getByLabel("Ask a question").check();
    const prompt = field("What do you want to know?");
    await prompt.fill(model.prompt);
    await choose(["shot.png", png], ["huge.bin", Buffer.alloc(5 * 2 ** 20 + 1)]);
    await see("huge.bin was not attached: it is over the limit of 5 MiB.");
    await hand(prompt, "paste", "run.log", "sum gave minus one");
    await hand(prompt, "drop", "wrong.log", "Another project's");
    await press("Remove wrong.log");
    await button("Remove run.log").waitFor();
    await page.reload();
    const question = await started("Ask");

    await region("Answer").locator("strong", { hasText: "subtracts" }).waitFor();
    const asked = await model.turn(0);
    expect(asked.prompt).toContain("sum gave minus one");
    expect(JSON.stringify(asked.body)).toContain('"media_type":"image/png"');
    expect(asked.prompt).not.toContain("Another project's");
    expect(
      await page
        .getByRole("img", { name: "shot.png" })
        .evaluate((img) => img.decode().then(() => img.naturalWidth)),
    ).toBe(1);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "run.log" }).click(),
    ]);
    expect(readFileSync(await download.path(), "utf8")).toBe("sum gave minus one");
    expect(await page.locator("main").innerText()).not.toMatch(/verified|Approval|Merge|Receipt/i);

    await field("Follow-up question").fill("Since when?");
    await hand(field("Follow-up question"), "drop", "blame.txt", "Blamed on the first commit");
    await button("Remove blame.txt").waitFor();
    await press("Ask");
    await see("Since the start.", region("Answer"));
    expect((await model.turn(1)).prompt).toMatch(/Blamed on the first commit/);

    await page.getByRole("link", { name: "Start a task from this answer" }).click();
    await field("What should the agent do?").fill("Mend it");
    const task = await started("Start planning");
    expect(await task.settled()).toMatchObject({ kind: "change", answerOf: question.id, attachments: [] });
    await page.keyboard.press("Escape");
    await see("answered", page.locator(`a[href*="${question.id}"]`));
  });

  test("a plan is allowed a tool, edited and approved with a note, and its agent is told and paused", async () => {
    const fetches = { tool: "WebFetch", input: { url: "http://127.0.0.1:1/bug", prompt: "What is it?" } };
    let release;
    const held = new Promise((resolve) => {
      release = () => resolve(bash("sleep 1"));
    });
    const task = await submit(install, [
      [fetches, done("Guess.")],
      plans("Add."),
      plans("Add, as logged."),
      [() => held],
      [hang],
      fixes,
    ]);
    await page.goto(`/tasks/${task.id}`);
    await press("Allow WebFetch(domain:127.0.0.1)");
    await see("Revision 2", region("Plan to approve"));
    expect((await task.get()).settings.allowTools).toContain("WebFetch(domain:127.0.0.1)");

    await field("Note to the agent").fill("See the log.");
    await choose(["ci.log", Buffer.from("Red since Monday")]);
    await button("Remove ci.log").waitFor();
    await press("Approve with note");
    await see("Files go only with a plan that is sent back");
    await press("Send back");
    expect((await task.turn(2)).prompt).toContain("Red since Monday");

    await press("Edit plan");
    await field("The plan").fill("Add, in one line.");
    await page.reload();
    await press("Save plan");
    await see("Revision 4, edited by");
    await field("Note to the agent").fill("No new file.");
    await press("Approve with note");
    expect((await task.turn(3)).prompt).toMatch(/Add, in one line.*No new file/s);

    const messages = region("Messages to the agent");
    await field("Say something").fill("Keep the name");
    await press("Send message");
    await see("queued for its next tool call", messages);
    await see("says · queued", page.getByRole("log"));
    release();
    expect((await task.turn(4)).prompt).toContain("Keep the name");
    await see("· read", messages);
    await see("says · read", page.getByRole("log"));

    await press("Pause");
    await press("Resume");
    await see(/In the agent's words.*Changed it\./s, region("Verdict"));
    await page.getByRole("tab", { name: "Plan" }).click();
    await see("No new file.", page.getByRole("tabpanel"));
  });
});

describe.skipIf(!hasChromium)("with a stand-in agent", () => {
  withAgent(standInBin);

  const files = { ".stand-in.sh": "echo mine > notes.txt\n", "shonin.toml": 'test = "test -f notes.txt"\n' };
  const row = ({ id }) => page.locator(`a[href*="${id}"]`);
  const gates = [];
  beforeAll(async () => {
    for (const prompt of ["Older", "Newer"]) gates.unshift(await submit(install, [], { files, prompt }));
    await Promise.all(gates.map((task) => task.settled()));
  });

  /** Shows a task as it would be in a state that is slow to reach. */
  async function showAs(task, fields) {
    const json = { ...(await task.get()), ...fields };
    await page.unrouteAll();
    await page.route(`**/v1/tasks/${task.id}`, (route) => route.fulfill({ json }));
    await page.route(/\/v1\/tasks\?.*state=queued/, (route) =>
      route.fulfill({ json: { items: [json], next: null } }),
    );
    await page.goto(`/tasks/${task.id}`);
  }
  const parked = (reason, message) => ({ state: "needs_human", parked: { id: "1", reason, message } });
  afterEach(() => page.unrouteAll());

  // First, while the browser does not have the task screen's script.
  test("a task that is first opened while the daemon is down recovers", async () => {
    await page.goto("/");
    await row(gates[0]).waitFor();
    await install.kill("SIGTERM");
    await row(gates[0]).click();
    await see("This screen could not be shown");
    await install.start();
    await button("Approve plan").waitFor();
    expect(page.url()).toContain(gates[0].id);
  });

  test("a question, a block, a spent budget and findings during a merge each say what the answer needs", async () => {
    const [task] = gates;
    await showAs(task, parked("question", "I read the code.\n\nShould it round?\n\nThanks."));
    await field("Reply").fill("Round down");
    await page.reload();
    expect(await field("Reply").inputValue()).toBe("Round down");
    await page.goto("/");
    await see("Should it round?", row(task));

    await showAs(task, { ...parked("blocked", "I tried.\n\nThe key is missing."), failureReport: "No key" });
    await see(/The key is missing.*No key/s, region("What the task needs"));
    await page.goto("/");
    await see("The key is missing.", row(task));

    await showAs(task, { ...parked("budget", "The budget is spent."), costUsd: 12.5 });
    await button("Raise the budget to $25").waitFor();
    await field("Budget in dollars").fill("lots");
    await press("Raise the budget");
    await see("must be a number of dollars");
    await field("Budget in dollars").fill("15");
    await button("Raise the budget to $15").waitFor();
    await page.getByRole("alert").waitFor({ state: "detached" });

    const commit = "a".repeat(40);
    await showAs(task, {
      ...parked("evidence", ""),
      commit,
      findings: [{ kind: "tests_changed", message: "A test changed.", tests: [], hunks: [] }],
      merge: { status: "pending", target: "main" },
      conflicts: [{ onto: "main", paths: ["a.js"], commit, resolvedIn: commit, summary: "I undid theirs." }],
    });
    await button("Accept and merge into main").waitFor();
    await see(/a\.js.*I undid theirs/s, region("Resolved conflicts"));
  });

  test("a slow decision shows, and the keyboard goes on to what is next", async () => {
    await page.goto("/");
    await row(gates[0]).press("Enter");
    await button("Approve plan").waitFor();
    await page.goBack();
    await expect.poll(focused).toMatch(/^Newer/);
    await page.keyboard.press("Enter");

    const asked = new Promise((resolve) => page.route("**/approve", resolve));
    await button("Approve plan").press("Enter");
    await see("Waiting for the daemon…");
    await (await asked).continue();
    await region("Verdict").waitFor();
    await page.keyboard.press("Tab");
    expect(await focused()).toBe("Merge into main");
    await page.keyboard.press("Escape");
    await expect.poll(focused).toMatch(/^Older/);
  });

  test("a task from a tag needs a person once its merge is refused, and can be given a target", async () => {
    const repo = repoIn(install, files);
    repo.git("tag", "v1");
    const task = await submit(install, [], { repo, base: "v1" });
    const { commit } = await task.run();
    await page.addInitScript(() => {
      localStorage["shonin.notify"] = "on";
      window.Notification = class {
        static permission = "granted";
        constructor(title) {
          window.notified = title;
        }
      };
    });
    const isFollowing = page.waitForResponse(/\/v1\/events/);
    await page.goto(`/tasks/${task.id}`);
    await isFollowing;
    await press("Merge into v1");
    await see("Not merged into v1");
    await expect.poll(() => page.evaluate(() => window.notified)).toBe("Not merged into v1");
    await page.keyboard.press("Escape");
    await see("not merged", region("Needs you"));
    expect(await row(task).count()).toBe(1);
    await expect.poll(() => page.title()).toBe("(2) Inbox · shonin");

    await row(task).click();
    await press("Choose the branch");
    await field("Branch to merge into").fill("main");
    await press("Merge into main");
    await see(/Merged \w+ into main/);
    expect(repo.git("rev-parse", "main")).toBe(commit);
  });

  test("a stalled task names its failing test, and its output opens at the failure", async () => {
    const many = (name) => `for (let n = 0; n < 20; n++) test("${name} " + n, () => {});`;
    const suite = `const test = require("node:test"); ${many("before")} test("adds up", () => { throw new Error("Off by one"); }); ${many("after")}`;
    const task = await submit(install, [], {
      files: {
        ".stand-in.sh": "mv suite.txt a.test.js\n",
        "suite.txt": suite,
        "shonin.toml": 'test = "node --test"\n',
      },
      settings: { maxAttempts: 1, baseline: false },
    });
    await task.run();
    await page.goto("/");
    await see("Still failing: adds up", row(task));
    await row(task).click();
    await see("Off by one", region("What the task needs"));
    await page.getByRole("tab", { name: "Tests" }).click();
    const inView = (box) => {
      box.scrollIntoView();
      const { left, top } = box.getBoundingClientRect();
      const { startContainer, startOffset } = document.caretRangeFromPoint(left + 13, top + 32);
      return startContainer.textContent.slice(startOffset, startOffset + 400);
    };
    await expect
      .poll(() => page.getByRole("tabpanel").locator("pre").first().evaluate(inView))
      .toContain("Off by one");
  });
});
