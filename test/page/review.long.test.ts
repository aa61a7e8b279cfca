import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { claudeBin } from "../support/agents.ts";
import { axeViolations, launchBrowser, openPage } from "../support/browser.ts";
import { startInstall } from "../support/daemon.ts";
import { needs } from "../support/needs.ts";
import { bash, done, plans, submit, sum, sumProject } from "../support/scenario.ts";

const secret = "sk-Zq7-made-up-42";
const notes = Array.from({ length: 60 }, (_, index) => `note ${index + 1}\n`).join("");
const edit = (from, to, path) => `perl -pi -e 's/${from}/${to}/' ${path}`;

describe.skipIf(!needs("chromium"))("a review in a browser", () => {
  let install, browser, task, first, page, errors;
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const file = (path) => page.locator(".review-file", { has: page.getByRole("heading", { name: path }) });

  beforeAll(async () => {
    [install, browser] = await Promise.all([startInstall({ agent: claudeBin }), launchBrowser()]);
    const turns = [
      plans(),
      [
        bash(
          `${edit("a - b", "a + b", "sum.js")}; ${edit("note 30", "note thirty", "notes.txt")}; echo 1 > yarn.lock; ln -s sum.js link`,
        ),
        done(),
      ],
      [bash(`${edit("a \\+ b", "b + a", "sum.js")}; echo detour > extra.txt`), done("Took a detour.")],
      [bash('ls; printf "$API_TOKEN\\nold\\n" > leak.txt'), done()],
      [bash(edit("old", "new", "leak.txt")), done()],
    ];
    const settings = { shell: "any", env: { API_TOKEN: secret } };
    task = await submit(install, turns, { files: { ...sumProject, "notes.txt": notes }, settings });
    first = await task.run();
    ({ page, errors } = await openPage(browser, install));
  });
  afterAll(() => Promise.all([browser.close(), install.stop()]));

  test("the fix starts open, with its changed words, and more context comes on demand", async () => {
    await page.goto(`/tasks/${task.id}?tab=changes`);
    expect(await file("sum.js").locator(".diff-code-insert .diff-code-edit").innerText()).toBe("+");
    expect(await file("yarn.lock").getByRole("button").getAttribute("aria-expanded")).toBe("false");
    await file("link").getByText("symlink (120000)").waitFor();
    await press("Side by side");
    await file("notes.txt").getByRole("button", { name: "Show 27 lines" }).click();
    await file("notes.txt").getByText("note 60").first().waitFor();
    await page.getByLabel("Viewed link").check();
    await page.getByLabel("Filter files").fill("sum");
    await file("notes.txt").waitFor({ state: "detached" });
  });

  test("drafts survive a reload and go as one reply, and the next diff says which lines changed", async () => {
    await page.getByLabel("Filter files").clear();
    await file("sum.js").getByRole("button", { name: "Comment on old line 1" }).focus();
    for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
    await page.getByLabel("Your comment on line 1").fill("Swap <b>them</b>");
    await page.keyboard.press("Control+Enter");
    await file("notes.txt").getByRole("button", { name: "↑ 20 more" }).click();
    await press("Comment on line 10");
    await page.getByLabel("Your comment on line 10").fill("And this");

    await page.reload();
    await file("notes.txt").getByRole("cell").getByText("And this").waitFor();
    expect(await page.getByLabel("Viewed link").isChecked()).toBe(true);
    expect(await axeViolations(page)).toEqual([]);
    await press("Send 2 comments");
    const { prompt } = await task.turn(2);
    expect(prompt).toContain(`sum.js:1\n> ${sum.fixed}Swap <b>them</b>`);
    expect(prompt).toContain("notes.txt:10\n> note 10\nAnd this");
    expect((await task.settled()).comments).toMatchObject([
      { commit: first.commit },
      { commit: first.commit },
    ]);

    await file("sum.js").getByText("Line changed").waitFor();
    await file("notes.txt").getByText("Line not changed").waitFor();
    await press("Since I last looked");
    await page.getByText("2 files changed").waitFor();
    expect(await page.locator(".review-file h3").allInnerTexts()).toEqual(["extra.txt", "sum.js"]);
  });

  test("a viewer can read, and neither comment nor rewind", async () => {
    const { token } = await install.client.createToken({ name: "vera", role: "viewer" });
    const viewer = await openPage(browser, install, { isSignedIn: false });
    await viewer.page.goto(`/tasks/${task.id}?tab=changes`);
    await viewer.page.getByLabel("Token").fill(token);
    await viewer.page.keyboard.press("Enter");
    await viewer.page.getByText("Attempts (2)").click();
    await viewer.page.locator(".diff-code-insert").first().waitFor();
    expect(await viewer.page.getByRole("button", { name: /^(Comment on|Rewind)/ }).count()).toBe(0);
    await viewer.close();
  });

  test("a rewind asks first, and takes back the files and the conversation", async () => {
    const short = first.commit.slice(0, 7);
    async function openRewind() {
      await page.getByText("Attempts (2)").click();
      await page.getByRole("button", { name: new RegExp(`Rewind to .*${short}`) }).click();
    }
    await openRewind();
    await page.getByLabel("Words for the agent").fill("Go straight");
    await page.reload();
    await openRewind();
    expect((await task.get()).state).toBe("done");
    await press(`Yes, rewind to ${short}`);
    await task.turn(3);
    await task.settled();
    const { transcript } = await task.turn(3);
    expect(transcript).toContain("Go straight");
    expect(transcript).not.toMatch(/detour|extra\.txt|Swap/);
    await file("leak.txt").getByText("[redacted]").waitFor();
    expect(await file("extra.txt").count()).toBe(0);
    expect(errors).toEqual([]);
  });

  test("a secret that an earlier snapshot added stays masked between snapshots", async () => {
    const { client } = install;
    const { commit: from } = await task.get();
    const { commit } = await task.reply({ text: "Go on" });
    const answers = [
      await (await client.diff(task.id, commit, from)).text(),
      await (await client.diff(task.id, first.commit, from)).text(),
      JSON.stringify(await client.fileDiff(task.id, { commit, from, file: 0 })),
    ];
    for (const answer of answers)
      expect([answer.includes("[redacted]"), answer.includes("Zq7")]).toEqual([true, false]);
    await expect(client.fileDiff(task.id, { commit, from, file: 1 })).rejects.toThrow("must be under 1");
  });
});
