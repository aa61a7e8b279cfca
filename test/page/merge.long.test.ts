import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { launchBrowser, openPage } from "../support/browser.ts";
import { startInstall } from "../support/daemon.ts";
import { needs } from "../support/needs.ts";
import { submit } from "../support/scenario.ts";

const files = { ".stand-in.sh": "echo mine > notes.txt\n", "shonin.toml": "test = false\n" };

describe.skipIf(!needs("chromium"))("in a browser", () => {
  test("a self-checked task is merged after a confirmation, and a refusal can be tried again", async () => {
    const SHONIN_CLAUDE_BIN = fileURLToPath(new URL("../support/stand-in-agent.mjs", import.meta.url));
    const [install, browser] = await Promise.all([
      startInstall({ env: { SHONIN_CLAUDE_BIN } }),
      launchBrowser(),
    ]);
    onTestFinished(() => Promise.all([browser.close(), install.stop()]));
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
});
