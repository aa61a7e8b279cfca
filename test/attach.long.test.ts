import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/needs.ts";
import { plans, submit, sum, sumProject } from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

const question = "Should the sum add or multiply?";

const links = mkdtempSync(join(tmpdir(), "shonin-agent-"));
const agentLink = join(links, "claude");

let install;
beforeAll(async () => {
  symlinkSync(claudeBin, agentLink);
  install = await startInstall({ env: { SHONIN_CLAUDE_BIN: agentLink } });
});
afterAll(async () => {
  await install.stop();
  rmSync(links, { recursive: true });
});

/** What a person who has used `claude` before has answered already. */
function skipOnboarding(folder) {
  const path = join(install.env.CLAUDE_CONFIG_DIR, ".claude.json");
  const answers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [install.env.ANTHROPIC_API_KEY.slice(-20)], rejected: [] },
    projects: { [folder]: { hasTrustDialogAccepted: true, allowedTools: [] } },
  };
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), ...answers }));
}

describe.skipIf(!needs("tmux"))("attach", () => {
  const attach = (id, env = {}) =>
    openTerminal([process.execPath, shoninBin, "attach", id], {
      cwd: install.folder,
      env: { ...install.env, ...env },
    });

  test("opens the conversation in claude, and reply tests what the person left", async () => {
    const task = await submit(install, [plans(), [{ text: question }]]);
    await task.settled();
    await expect(install.client.attach(task.id, hostname())).rejects.toThrow("no approved plan");
    expect((await task.run()).parked.reason).toBe("question");

    await expect(install.client.attach(task.id, "elsewhere")).rejects.toThrow("shonin checkout");
    const relayed = await fetch(`${install.url}/v1/tasks/${task.id}/attach`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${install.token}`,
        "content-type": "application/json",
        "x-forwarded-for": "127.0.0.1",
      },
      body: JSON.stringify({ host: hostname() }),
    });
    expect(relayed.status).toBe(403);
    expect((await install.cli(["attach", task.id])).stderr).toContain("needs a terminal");
    expect(await task.events("taken_over")).toEqual([]);

    const folder = join(install.home, "tasks", task.id, "agent");
    skipOnboarding(folder);
    const terminal = attach(task.id, { ANTHROPIC_API_KEY: "another-made-up-key" });
    await terminal.shows(question);
    terminal.press("!");
    terminal.press("sed -i s/-/+/ sum.js");
    await terminal.shows("sed -i");
    terminal.type("");
    await expect
      .poll(() => readFileSync(join(folder, "sum.js"), "utf8"), { timeout: 40_000 })
      .toBe(sum.fixed);
    terminal.press("/exit");
    await terminal.shows("/exit");
    terminal.type("");
    await terminal.shows("[exit 0]");
    expect(terminal.screen()).toContain(`shonin reply ${task.id}`);

    const turns = (await task.events("agent_started")).length;
    expect((await install.cli(["reply", task.id])).exitCode).toBe(0);
    const { verification, commit } = await task.settled();
    expect(verification).toMatchObject({ kind: "server" });
    expect(`${task.repo.git("show", `${commit}:sum.js`)}\n`).toBe(sum.fixed);
    expect(await task.events("agent_started")).toHaveLength(turns);
  });

  test("keeps what the person wrote before setup had worked, and runs setup on that", async () => {
    const files = { ...sumProject, "setup.sh": "exit 1\n" };
    const settings = { setup: "sh setup.sh", baseline: false };
    const task = await submit(install, [plans()], { files, settings });
    expect((await task.run()).parked.reason).toBe("setup");

    const { folder } = await install.client.attach(task.id, hostname());
    writeFileSync(join(folder, "setup.sh"), "echo made > generated\n");
    writeFileSync(join(folder, "sum.js"), sum.fixed);
    const { verification, commit } = await task.reply();
    expect(verification).toMatchObject({ kind: "server" });
    expect(task.repo.git("diff", "--name-only", "main", commit)).toBe("setup.sh\nsum.js");
  });

  test("stores what the person wrote before the folder of a cancelled task goes", async () => {
    const own = await startInstall({ env: { SHONIN_KEEP_FOLDERS: "1s" } });
    onTestFinished(() => own.stop());
    const task = await submit(own, [plans(), [{ text: question }]]);
    await task.run();
    const { folder } = await own.client.attach(task.id, hostname());
    writeFileSync(join(folder, "sum.js"), sum.fixed);
    await own.client.cancel(task.id);
    // Each start sweeps.
    await eventually(async () => {
      await own.kill("SIGINT");
      await own.start();
      await expect.poll(() => existsSync(folder), { timeout: 3000 }).toBe(false);
    });
    expect(await (await own.client.diff(task.id)).text()).toContain("a + b");
    expect((await own.client.projectContents(task.project)).undelivered).toBe(1);
  });

  test("starts the person's shell where the agent cannot be opened", async () => {
    const task = await submit(install, [plans(), [{ text: question }]]);
    await task.run();
    rmSync(agentLink);
    const terminal = attach(task.id, { SHELL: "/bin/sh" });
    await terminal.shows("this is your shell");
    terminal.type("sed -i s/-/+/ sum.js; exit");
    await terminal.shows("[exit 0]");
    expect((await task.reply()).verification).toMatchObject({ kind: "server" });
  });
});
