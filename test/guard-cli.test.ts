import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "@shonin/host/testing/folder";
import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { shoninBin } from "./support/daemon.ts";
import { available, needs } from "./support/needs.ts";

const HOOK = "shonin guard || exit 2";
const namespace = ["--unshare-pid", "--die-with-parent", "--dev-bind", "/", "/", "--proc", "/proc"];
const hasNamespace = available("a PID namespace", spawnSync("bwrap", [...namespace, "true"]).status === 0);
const bashCall = (command, cwd?) => JSON.stringify({ tool_name: "Bash", tool_input: { command }, cwd });

/** A repository and a home of the test's own, with `shonin` on PATH. */
function sandbox() {
  const home = temporaryFolder();
  const [repo, bin] = [join(home, "repo"), join(home, "bin")];
  for (const folder of [join(repo, "src"), bin]) fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(shoninBin, join(bin, "shonin"));
  fs.symlinkSync(process.execPath, join(bin, "node"));
  const env = { HOME: home, PATH: `${bin}:/usr/bin:/bin` };
  const run = (program, args, options = {}) =>
    execa(program, args, {
      cwd: join(repo, "src"),
      extendEnv: false,
      reject: false,
      input: "",
      ...options,
      env: { ...env, ...options.env },
    });
  spawnSync("git", ["init", "-q", repo], { env });
  const settings = join(repo, ".claude/settings.json");
  return {
    home,
    repo,
    bin,
    settings,
    run,
    guard: (args, options?) => run(process.execPath, [shoninBin, "guard", ...args], options),
    read: () => fs.readFileSync(settings, "utf8"),
    write(text) {
      fs.mkdirSync(dirname(settings), { recursive: true });
      fs.writeFileSync(settings, text);
    },
  };
}

describe("the hook", () => {
  test.each([bashCall("ls -l"), bashCall(`echo ${"a".repeat(100_000)}`), '{"tool_name":"Read"}'])(
    "allows in silence (%#)",
    async (input) => {
      expect(await sandbox().guard([], { input })).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
    },
  );

  test.each([
    ["", "got nothing"],
    ["{", "not JSON"],
    ["null", "no tool_name"],
    [bashCall(["ls"]), "tool_input.command"],
    [bashCall("pkill -f some-server"), "shonin reap"],
  ])("denies %j", async (input, reason) => {
    const denied = { exitCode: 2, stdout: "", stderr: expect.stringContaining(reason) };
    expect(await sandbox().guard([], { input })).toMatchObject(denied);
  });

  test("denies when its own code is missing", async () => {
    const { home, run } = sandbox();
    fs.copyFileSync(shoninBin, join(home, "shonin.js"));
    const result = await run("node", [join(home, "shonin.js"), "guard"], { input: bashCall("ls") });
    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("Reinstall") });
  });

  test.skipIf(process.platform !== "linux" || !needs("script"))("shows help on a terminal", async () => {
    const { stdout } = await sandbox().run("script", ["-qec", "shonin guard", "/dev/null"]);
    expect(stdout).toMatch(/Usage: shonin guard.*explain/s);
  });

  test("applies the nearest deny rules inside the repository, and fails closed on broken ones", async () => {
    const { home, repo, guard } = sandbox();
    const ask = (command) => guard([], { input: bashCall(command, join(repo, "src")), cwd: home });
    const rules = 'deny = [{ command = "stryker run", reason = "they run in CI" }]\n';
    fs.writeFileSync(join(home, "shonin.toml"), rules);
    expect((await ask("stryker run")).exitCode).toBe(0);
    fs.writeFileSync(join(repo, "shonin.toml"), rules);
    expect(await ask("ls && stryker run")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("in CI"),
    });
    expect((await ask("echo stryker run")).exitCode).toBe(0);
    fs.writeFileSync(join(repo, "shonin.toml"), "deny = [");
    expect(await ask("ls")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("invalid TOML") });
    fs.writeFileSync(join(repo, "shonin.toml"), 'deny = ["stryker run"]');
    expect(await ask("ls")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("line 1") });
    fs.writeFileSync(join(repo, "shonin.toml"), "# deny = []\nbroken");
    expect((await ask("ls")).exitCode).toBe(0);
  });

  test.skipIf(!hasNamespace)("decides every fourth case under a real claude and supervisor", async () => {
    const { home, run } = sandbox();
    const cases = fs
      .readFileSync(new URL("../packages/core/src/guard/testing/guard.jsonl", import.meta.url), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter((_, index) => index % 4 === 0);
    const agent = `
      process.title = "claude";
      const inputs = ${JSON.stringify(cases.map(({ command }) => bashCall(command)))};
      const ask = (input) => require("node:child_process").spawnSync("sh", ["-c", "${HOOK}"], { input });
      console.log(JSON.stringify(inputs.map((input) => (ask(input).status === 0 ? "allow" : "deny"))));`;
    fs.writeFileSync(join(home, "agent.js"), agent);
    fs.writeFileSync(
      join(home, "supervisor.js"),
      'require("node:child_process").spawnSync("node", ["agent.js"], { stdio: "inherit" });',
    );
    const { stdout } = await run("bwrap", [...namespace, "--as-pid-1", "node", "supervisor.js"], {
      cwd: home,
    });
    expect(JSON.parse(stdout).map((answer, index) => ({ ...cases[index], expect: answer }))).toEqual(cases);
  });
});

describe("explain", () => {
  test("gives the reason and the ancestry, and runs nothing", async () => {
    const { repo, guard } = sandbox();
    expect((await guard(["explain", "touch ran"])).stdout).toMatch(/^Allowed.*bash -c touch ran/s);
    expect(fs.existsSync(join(repo, "src/ran"))).toBe(false);
    const { stdout } = await guard(["explain", "-"], { input: `pkill -f ${randomUUID()}` });
    expect(stdout).toMatch(/^Denied.*shonin reap.*\n {2}agent /s);
  });

  test("leaves out its launchers, and finds the agent by CLAUDE_PID", async () => {
    const env = { CLAUDE_PID: `${process.pid}`, SHELL: "/opt/none/zsh" };
    const script = `sh -c 'shonin guard explain --json ls || exit 2' || exit 2`;
    const { stdout } = await sandbox().run("sh", ["-c", script], { env });
    const { allowed, ancestry } = JSON.parse(stdout);
    expect(allowed).toBe(true);
    expect(ancestry.slice(0, 4)).toMatchObject([
      { role: "shell", commandLine: "bash -c ls" },
      { role: "shell", commandLine: expect.stringMatching(/^\/opt\/none\/zsh -c .*eval .ls./) },
      { role: "agent", pid: process.pid },
      { role: "supervisor", pid: process.ppid },
    ]);
  });
});

describe("install and uninstall", () => {
  const theirs = { matcher: "Bash", hooks: [{ type: "command", command: "their-guard" }] };
  const ours = { matcher: "Bash", hooks: [{ type: "command", command: HOOK }] };

  test.each([
    "{}\n",
    '{"model":"opus"}',
    '\ufeff{\r\n\t"env": {"A":  "\\u00e9"},\r\n\t"hooks": {}\r\n}\r\n',
    '{\n    "hooks": {\n        "PreToolUse": [ ]\n    },\n    "n": 1.0\n}',
    JSON.stringify({ hooks: { PreToolUse: [theirs], Stop: [] } }, null, 2),
  ])("keep every other byte of %j", async (original) => {
    const { guard, read, write } = sandbox();
    write(original);
    await guard(["install"]);
    const before = JSON.parse(original.trim());
    const PreToolUse = [...(before.hooks?.PreToolUse ?? []), ours];
    expect(JSON.parse(read().trim())).toEqual({ ...before, hooks: { ...before.hooks, PreToolUse } });
    expect(/(?<!\r)\n/.test(read())).toBe(!original.includes("\r"));
    await guard(["uninstall"]);
    expect(read()).toBe(original);
  });

  test("can be repeated, and leave no file where there was none", async () => {
    const { guard, settings } = sandbox();
    const json = async (command) => JSON.parse((await guard([command, "--json"])).stdout);
    expect(await json("install")).toEqual({ path: settings, changed: true, command: HOOK, warnings: [] });
    expect((await json("install")).changed).toBe(false);
    expect((await json("uninstall")).changed).toBe(true);
    expect((await json("uninstall")).changed).toBe(false);
    expect(fs.existsSync(dirname(settings))).toBe(false);
  });

  test("leave a hook that shares the guard's group", async () => {
    const { guard, read, write } = sandbox();
    write(JSON.stringify({ hooks: { PreToolUse: [{ ...ours, hooks: [...ours.hooks, ...theirs.hooks] }] } }));
    await guard(["uninstall"]);
    expect(read()).toBe(JSON.stringify({ hooks: { PreToolUse: [theirs] } }));
  });

  test("--user follows CLAUDE_CONFIG_DIR and a link, and keeps the mode", async () => {
    const { home, bin, guard } = sandbox();
    const target = join(home, "dotfile.json");
    fs.writeFileSync(target, '{ "disableAllHooks": true }');
    fs.chmodSync(target, 0o660);
    fs.symlinkSync(target, join(bin, "settings.json"));
    const { stderr } = await guard(["install", "--user"], { env: { CLAUDE_CONFIG_DIR: bin } });
    expect(stderr).toContain("disableAllHooks");
    expect(fs.readFileSync(target, "utf8")).toContain(HOOK);
    expect(fs.statSync(target).mode & 0o777).toBe(0o660);
    expect((await guard(["install", "--user"])).stdout).toContain(join(home, ".claude/settings.json"));
  });

  test.each([
    ['{\n"a": 1,\n}', "line 3"],
    ['{"hooks": []}', "hooks to be a JSON object"],
  ])("refuse %j untouched", async (original, cause) => {
    const { guard, read, write } = sandbox();
    write(original);
    expect(await guard(["install"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
    expect(read()).toBe(original);
  });

  test("without shonin on PATH, the shared hook denies, and install names paths and says so", async () => {
    const { bin, guard, read, run } = sandbox();
    const runInstalled = async () => {
      const [group, ...others] = JSON.parse(read()).hooks.PreToolUse;
      expect(others).toEqual([]);
      return (await run("sh", ["-c", group.hooks[0].command], { input: bashCall("ls") })).exitCode;
    };
    await guard(["install"]);
    fs.rmSync(join(bin, "shonin"));
    expect(await runInstalled()).toBe(2);
    expect((await guard(["install"])).stderr).toContain("not on PATH");
    expect(await runInstalled()).toBe(0);
  });
});

test.skipIf(!hasNamespace)("the real claude is denied a kill of its own shell, and goes on", async () => {
  const { home, repo, guard, run } = sandbox();
  await guard(["install"]);
  const commands = [`touch denied; pkill -f marker-${randomUUID()}`, "touch allowed"];
  const model = await startScriptedModel(({ step }) =>
    commands[step] ? { tool: "Bash", input: { command: commands[step] } } : { text: "Done." },
  );
  onTestFinished(() => model.close());
  const agent = [claudeBin, "-p", "--permission-mode", "default", "--allowedTools", "Bash"];
  const env = offlineEnvironment({ url: model.url, home });
  const result = await run("bwrap", [...namespace, ...agent], { cwd: repo, input: "Clean up.", env });
  expect(result).toMatchObject({ exitCode: 0, stdout: "Done." });
  expect(model.requests.at(-1).toolResults[0]).toContain("shonin reap");
  expect(["denied", "allowed"].filter((file) => fs.existsSync(join(repo, file)))).toEqual(["allowed"]);
});
