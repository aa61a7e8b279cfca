import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { claudeBin } from "../support/agents.ts";
import { axeViolations, launchBrowser, openPage } from "../support/browser.ts";
import { startInstall } from "../support/daemon.ts";
import { needs } from "../support/needs.ts";
import { done, plans, submit, sum, writes } from "../support/scenario.ts";

const source = `${sum.fixed}exports.isBig = (n) => n > limit; // eslint-disable-line\nconst limit = 1000;\n`;
const remarks = [
  { path: "sum.js", line: 1, text: "Strings are <b>joined</b>" },
  { path: "sum.js", line: 90, text: "Miscounted" },
  { path: "gone.js", line: 1, text: "Misplaced" },
];
const reviews = [{ text: `<remarks>${JSON.stringify(remarks)}</remarks>` }];

describe.skipIf(!needs("chromium"))("checks, mutants and a reviewer in a browser", () => {
  let install, browser;

  beforeAll(async () => {
    [install, browser] = await Promise.all([startInstall({ agent: claudeBin }), launchBrowser()]);
  });
  afterAll(() => Promise.all([browser.close(), install.stop()]));

  test("a failed check is no pass, a remark is an opinion, and one button asks for the missing tests", async () => {
    const turns = [plans(), writes(`${sum.fixed}// TODO\n`), writes(source), reviews, [done()]];
    const settings = {
      checks: { lint: "! grep -n TODO sum.js", types: "exit 2" },
      review: true,
      maxAttempts: 2,
    };
    const task = await submit(install, turns, { settings, projectSettings: { mutation: true } });
    const [{ page, errors }] = await Promise.all([openPage(browser, install), task.run()]);
    const tab = (name) => page.getByRole("tab", { name }).click();

    await page.goto(`/tasks/${task.id}?tab=changes`);
    const file = page.locator(".review-file");
    await file.locator("[data-kind=survivor]", { hasText: /line 2 becomes:.*n >= limit/ }).waitFor();
    for (const text of ["Strings are <b>joined</b>", /no code at line 90.*Miscounted/])
      await file.locator(".review-comment", { hasText: text }).getByText("A model's opinion").waitFor();
    await page.getByText("Misplaced").waitFor();

    await tab("Tests");
    const first = page.locator(".task-run", { hasText: "Run 1" });
    await first.getByText("Output of lint").click();
    await first.getByText("2:// TODO").waitFor();
    expect(await first.innerText()).toContain("The tests found no failure, but the lint check failed.");
    expect(await first.innerText()).not.toContain("passed");
    await page
      .getByRole("listitem")
      .filter({ hasText: /^sum\.js:2.*eslint-disable/ })
      .waitFor();
    expect(await axeViolations(page)).toEqual([]);

    await tab("Transcript");
    await page.getByText("The reviewer says").waitFor();
    await page.getByRole("button", { name: "Ask for the missing tests" }).click();
    expect((await task.turn(4)).prompt).toContain("n >= limit");
    expect(errors).toEqual([]);
  });
});
