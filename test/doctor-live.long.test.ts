import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { demoScript } from "../apps/cli/src/demo/script.ts";
import { claudeBin } from "./support/agents.ts";
import { needs } from "./support/needs.ts";
import { openTerminal } from "./support/terminal.ts";

const cli = fileURLToPath(new URL("../dist/shonin.js", import.meta.url));

/** A user whose login is a scripted model. Their usual daemon is a remote one that is away, which saves starting it. */
async function makeUser(script) {
  const home = mkdtempSync(join(tmpdir(), "shonin-user-"));
  const model = await startScriptedModel(script);
  onTestFinished(async () => {
    await model.close();
    rmSync(home, { recursive: true, force: true });
  });
  const env = {
    ...offlineEnvironment({ url: model.url, home }),
    PATH: process.env.PATH,
    TMPDIR: join(home, "tmp"),
    CLAUDE_CODE_MAX_RETRIES: "0",
    SHONIN_CLAUDE_BIN: claudeBin,
    SHONIN_URL: model.url,
    SHONIN_DATABASE_URL: "not for the live check",
  };
  mkdirSync(env.TMPDIR);
  const doctor = (...args) =>
    execa(process.execPath, [cli, "doctor", "--live", ...args], {
      env,
      extendEnv: false,
      cwd: home,
      reject: false,
    });
  return { home, env, model, doctor };
}

test("it takes a task to its verdict with the user's login, reports each stage, and leaves nothing", async () => {
  const { env, model, doctor } = await makeUser(demoScript);
  expect(await doctor()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Add --yes") });
  const checks = JSON.parse((await doctor("--yes", "--json")).stdout);
  expect(checks.slice(-6)).toMatchObject(
    ["Login", "Plan", "Work", "Tests", "Verdict", "Cost"].map((name) => ({ name, status: "ok" })),
  );
  expect(model.requests[0]).toMatchObject({
    apiKey: env.ANTHROPIC_API_KEY,
    model: expect.stringContaining("haiku"),
  });
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test("an outage is named at its stage, with no secret, address or home folder", async () => {
  const user = await makeUser(({ apiKey }) => ({
    status: 503,
    type: "api_error",
    message: `No ${apiKey} of ada@example.com in ${user.home}`,
  }));
  const { stdout } = await user.doctor("--yes");
  expect(stdout).toMatch(/✗ Plan +Waiting for the model's API.*503/s);
  for (const hidden of [user.env.ANTHROPIC_API_KEY, "ada@", user.home]) expect(stdout).not.toContain(hidden);
});

test.skipIf(!needs("tmux"))(
  "it names the login and the ceiling, and spends nothing without a yes",
  async () => {
    const { home, env, model } = await makeUser(demoScript);
    const terminal = openTerminal([process.execPath, cli, "doctor", "--live"], { cwd: home, env });
    await terminal.shows(/Bill a tiny task to the API key.*\$0\.5/s);
    terminal.type("n");
    await terminal.shows(/Not tried.*\[exit/s);
    expect(model.requests).toEqual([]);
  },
);
