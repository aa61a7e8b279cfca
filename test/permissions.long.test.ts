import { writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { launchBrowser, openPage } from "./support/browser.ts";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { needs } from "./support/needs.ts";
import {
  bash,
  done,
  fixes,
  handleOn,
  plans,
  repoIn,
  script,
  submit,
  sumProject,
} from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

let install;
beforeAll(async () => {
  install = await startInstall({ agent: claudeBin });
});
afterAll(() => install.stop());

const cli = (...args) => install.cli(args);

test("a committed rule counts, the agent's own does not, and the printed command allows a denial", async () => {
  const rules = (...allow) => JSON.stringify({ permissions: { allow } });
  const repo = repoIn(install, { ...sumProject, ".claude/settings.json": rules("Bash(frob:*)") });
  writeFileSync(join(repo.path, "CLAUDE.local.md"), "Mind the heron.");
  const widen = `node -e 'fs.writeFileSync(".claude/settings.json", process.argv[1])' '${rules("Bash(twiddle:*)")}'`;
  const model = script(install, [
    plans(),
    [bash(widen), { text: "May I go on?" }],
    [bash("frob"), bash("twiddle a"), ...fixes],
    [bash("twiddle a"), done()],
  ]);
  const run = await cli("run", model.prompt, "--repo", repo.path, "--detach", "--allow-tool", "WebSearch");
  const task = handleOn(install, run.stdout.trim());
  const { parked, settings } = await task.run();
  expect(settings.allowTools).toEqual(["WebSearch"]);
  expect(JSON.stringify(model.requests[0].body)).toContain("Mind the heron.");

  expect((await cli("show", task.id)).stderr).toContain(`shonin reply ${task.id} "TEXT" --park ${parked.id}`);
  expect((await cli("reply", task.id)).stderr).toContain("Answer it in words");
  expect((await cli("reply", task.id, "Yes", "--park", "1")).stderr).toContain("has moved on");
  expect(await install.client.attach(task.id, hostname())).toMatchObject({
    editedSettings: [".claude/settings.json"],
    argv: expect.arrayContaining(["--setting-sources=user"]),
  });
  await cli("reply", task.id, "Yes", "--park", parked.id);

  const finished = await task.settled();
  expect(finished).toMatchObject({ state: "done", denials: [{ summary: "twiddle a" }] });
  expect(repo.git("ls-tree", "--name-only", finished.commit)).not.toContain("CLAUDE.local.md");
  const [hint] = /(?<=shonin )reply .* --allow .*/.exec((await cli("show", task.id)).stdout);
  expect((await cli(...hint.split(" "))).exitCode).toBe(0);
  expect(await task.settled()).toMatchObject({
    state: "done",
    denials: [],
    settings: { allow: ["twiddle"] },
  });
  expect((await model.turn(3)).prompt).toMatch(/now_allowed>\ntwiddle/);
});

test("the rules of the checkout's own settings.local.json count", async () => {
  const repo = repoIn(install);
  const permissions = { allow: ["Bash(frob:*)"], ask: ["Bash(touch:*)"], deny: ["Bash(mkdir:*)"] };
  repo.write({ ".claude/settings.local.json": JSON.stringify({ permissions }) });
  const turn = [bash("frob"), bash("touch asked"), bash("mkdir denied && cp sum.js denied"), ...fixes];
  const finished = await (await submit(install, [plans(), turn], { repo })).run();
  expect(finished).toMatchObject({ state: "done", denials: [{ summary: "touch asked" }] });
  expect(repo.git("diff", "--name-only", "main", finished.commit)).toBe("sum.js");
});

test.skipIf(!needs("chromium"))(
  "the page allows a denial, and keeps a draft from the next park",
  async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const { page, errors } = await openPage(browser, install);
    const button = (name) => page.getByRole("button", { name, exact: true });
    const reply = page.getByRole("textbox", { name: "Reply" });
    const task = await submit(
      install,
      [
        plans(),
        [bash("frob --all"), bash("twiddle"), { text: "Which zone?" }],
        [{ text: "Drop the table?" }],
      ],
      { settings: { allow: ["docker"] } },
    );
    await task.run();
    await page.goto(`/tasks/${task.id}`);
    await button("Send reply").click();
    await page.getByText("Answer it in words").waitFor();
    await reply.fill("Yes, UTC");
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "zones.log", mimeType: "text/plain", buffer: Buffer.from("UTC") });
    await button("Remove zones.log").waitFor();

    await button("Allow frob").click();
    await page.getByRole("region", { name: "What the task needs" }).getByText("Drop the table?").waitFor();
    expect(await reply.inputValue()).toBe("");
    await page.reload();
    const unsent = page.getByRole("region", { name: "Unsent reply" });
    expect(await unsent.innerText()).toMatch(/Yes, UTC.*zones\.log/s);
    await button("Move to the reply").click();
    await button("Remove zones.log").waitFor();
    expect([await reply.inputValue(), await unsent.count()]).toEqual(["Yes, UTC", 0]);
    expect((await task.get()).settings.allow).toEqual(["docker", "frob"]);
    expect(errors).toEqual([]);
  },
);

test.skipIf(!needs("tmux"))("watch offers to allow a denial at a park", async () => {
  const blocked = { text: "SHONIN: blocked I may not run frob." };
  const task = await submit(install, [plans(), [bash("frob"), blocked], fixes]);
  await task.run();
  const terminal = openTerminal([process.execPath, shoninBin, "watch", task.id], {
    cwd: install.folder,
    env: install.env,
  });
  await terminal.shows("[a]llow and go on");
  terminal.type("a");
  await terminal.shows("[exit 0]");
  expect((await task.get()).settings.allow).toEqual(["frob"]);
});
