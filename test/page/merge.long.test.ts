import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { standInBin } from "../support/agents.ts";
import { launchBrowser, openPage } from "../support/browser.ts";
import { startInstall } from "../support/daemon.ts";
import { needs } from "../support/needs.ts";
import { submit } from "../support/scenario.ts";

const files = { ".stand-in.sh": "echo mine > notes.txt\n", "shonin.toml": "test = false\n" };

describe.skipIf(!needs("chromium"))("in a browser", () => {
  let install, browser;
  beforeAll(async () => {
    [install, browser] = await Promise.all([startInstall({ agent: standInBin }), launchBrowser()]);
  });
  afterAll(() => Promise.all([browser.close(), install.stop()]));

  test("a self-checked task is merged after a confirmation, and a refusal can be tried again", async () => {
    const task = await submit(install, [], { files });
    const { commit } = await task.run();
    const { page, errors } = await openPage(browser, install);
    const press = (name) => page.getByRole("button", { name, exact: true }).click();
    const verdict = page.getByRole("region", { name: "Verdict" });

    task.repo.write({ "notes.txt": "uncommitted\n" });
    await page.goto(`/tasks/${task.id}`);
    await press("Merge into main");
    expect((await task.get()).merge).toBeNull();
    await press("Merge anyway");
    await verdict.getByText("Not merged into main").waitFor();

    task.repo.write({ "notes.txt": null });
    await press("Merge into main");
    await press("Merge anyway");
    await verdict.getByText(`Merged ${commit.slice(0, 7)} into main`).waitFor();
    expect(task.repo.git("rev-parse", "main")).toBe(commit);
    expect(await verdict.getByRole("button", { name: /Merge|Ask for more/ }).count()).toBe(0);

    await page.goto("/");
    await page.getByText("merged", { exact: true }).waitFor();
    expect(errors).toEqual([]);
    await page.context().close();
  });

  test("known failures are taken at the gate, and the merge asks first and can reword", async () => {
    const red = 'require("node:test")("needs a printer", () => { throw new Error("None here"); });';
    const green = 'require("node:test")("needs nothing", () => {});';
    const task = await submit(install, [], {
      files: { ...files, "shonin.toml": 'test = "node --test"\n', "a.test.js": red + green },
    });
    const { page, errors } = await openPage(browser, install);
    const press = (name) => page.getByRole("button", { name, exact: true }).click();
    const verdict = page.getByRole("region", { name: "Verdict" });

    await page.goto(`/tasks/${task.id}`);
    await press("Approve with known failures");
    await press("Reword");
    expect(await verdict.innerText()).not.toMatch(/passed|✓/);
    await page.getByLabel("Commit message").fill("Keep my notes");
    await press("Merge into main");
    expect((await task.get()).merge).toBeNull();
    await press("Merge anyway");
    await verdict.getByText(/Merged \w+ into main/).waitFor();
    expect(task.repo.git("log", "-1", "--format=%s", "main")).toBe("Keep my notes");
    expect(errors).toEqual([]);
    await page.context().close();
  });
});
