import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defaultSettings } from "@shonin/core/project/settings";
import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { execa } from "execa";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { needs } from "./support/needs.ts";
import { makeRepo } from "./support/repo.ts";
import { openTerminal } from "./support/terminal.ts";

const cli = fileURLToPath(new URL("../dist/shonin.js", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "shonin-cli-"));
const home = join(folder, "state");
const noDaemon = { SHONIN_HOME: join(folder, "never-made") };

/** While it is pending, the model does not answer. */
let hold = Promise.resolve();
const model = await startScriptedModel(async ({ tools, step }) => {
  await hold;
  if (!tools.includes("Write")) return { text: "Write a.txt.\x1b[2K\rHidden?\nSHONIN: done" };
  if (step > 0) return { text: "All tests passed.\nSHONIN: done" };
  return { tool: "Write", input: { file_path: "a.txt", content: "\x1b[31mnew\r\n" } };
});
const env = {
  ...offlineEnvironment({ url: model.url, home: folder }),
  PATH: process.env.PATH,
  SHONIN_HOME: home,
  SHONIN_CLAUDE_BIN: claudeBin,
};

function shonin(args, options = {}) {
  const all = { cwd: folder, input: "", ...options, env: { ...env, ...options.env } };
  return execa(process.execPath, [cli, ...args], { ...all, extendEnv: false, reject: false });
}

function repoWith(files) {
  const repo = makeRepo(files);
  onTestFinished(repo.remove);
  return repo;
}

function holdModel() {
  let release = () => {};
  hold = new Promise((resolve) => {
    release = resolve;
  });
  onTestFinished(release);
  return release;
}

const inTerminal = (args, cwd) => openTerminal([process.execPath, cli, ...args], { cwd, env });
const address = () => JSON.parse(readFileSync(join(home, "daemon.json"), "utf8"));
const ageDaemon = () =>
  writeFileSync(join(home, "daemon.json"), JSON.stringify({ ...address(), version: "0.0.1" }));

afterAll(async () => {
  await shonin(["stop"]);
  await model.close();
  rmSync(folder, { recursive: true, force: true });
});

describe("with no daemon", () => {
  test.each([
    [["lsit"], "Did you mean list?"],
    [["run", "x", "--detatch"], "Did you mean --detach?"],
    [["run"], "give a prompt in quotes"],
    [["run", "fix", "it"], "in quotes"],
    [["run", "-"], "The prompt is blank"],
    [["run", "x", "--budget", "lots"], 'above 0; got "lots"'],
    [["run", "x", "--set", "memroy=1G"], 'did you mean "memory"?'],
    [["run", "x", "--test", "false"], "use --no-test"],
    [["list", "--state", "failed"], "The states are queued"],
    [["approve", "abc", "--plan", ""], "at least 4 characters"],
    [["accept", "abc", "--commit", ""], "at least 4 characters"],
    [["run", "x", "--protect", "../up"], "inside the repository"],
    [["run", "x", "--set", "holdout=make"], "shonin project set --holdout -"],
    [["project", "set"], "No setting was given"],
    [["project", "set", "--holdout", "make secret"], "a readable file"],
    [["project", "set", "--holdout", "-"], "is blank"],
    [["show"], "either a task's id or --file"],
  ])("%j is wrong usage", async (args, message) => {
    const { exitCode, stdout, stderr } = await shonin(args, { env: noDaemon });
    expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: "" });
    expect(stderr).toContain(message);
    expect(existsSync(noDaemon.SHONIN_HOME)).toBe(false);
  });

  test("help opens with examples", async () => {
    expect((await shonin([])).stdout).toMatch(/Examples:.*shonin demo.*Options:.*checkout/s);
    expect((await shonin(["help", "run"])).stdout).toMatch(/Examples:.*--no-test/s);
  });

  test("init writes what it detects, from a subfolder, and overwrites only by force", async () => {
    const repo = repoWith({ "package.json": '{"scripts":{"test":"node --test"}}', "src/a.js": "" });
    const init = (...flags) => shonin(["init", ...flags], { cwd: join(repo.path, "src"), env: noDaemon });
    const written = () => readFileSync(join(repo.path, "shonin.toml"), "utf8");
    repo.write({ "shonin.toml": "# mine" });
    expect(await init()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("--force") });
    expect(written()).toBe("# mine");
    expect((await init("--force")).stdout).toContain("npm test (detected)");
    expect(written()).toContain('\ntest = "npm test"\n');
  });

  test("a start that fails shows its cause", async () => {
    const broken = { SHONIN_HOME: join(folder, "broken"), SHONIN_DATABASE_URL: "nonsense" };
    const { exitCode, stderr } = await shonin(["list"], { env: broken });
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/could not start.*SHONIN_DATABASE_URL.*daemon\.log/s);
  });

  test("stop does not signal a process that only daemon.json names", async () => {
    const bystander = execa("sleep", ["60"], { reject: false });
    const stale = join(folder, "stale");
    mkdirSync(stale);
    writeFileSync(join(stale, "daemon.json"), JSON.stringify({ pid: bystander.pid }));
    expect((await shonin(["stop"], { env: { SHONIN_HOME: stale } })).stdout).toBe("No daemon is running.");
    bystander.kill("SIGKILL");
    expect((await bystander).signal).toBe("SIGKILL");
  });
});

describe("show --file", () => {
  const commit = "c".repeat(40);
  const run = {
    commit,
    command: "npm test",
    outcome: "passed",
    exitCode: 0,
    peakBytes: 1,
    containment: "watchdog",
    isIsolated: true,
    capBytes: 2,
    durationMs: 5,
    summary: "The tests exited 0 after 5 ms.",
    counts: { passed: 2, failed: 0, skipped: 0 },
    failedTests: [],
  };
  const show = (verification) => {
    const created = { project: "p", base: { ref: "main", commit }, sources: {}, notices: [], by: "admin" };
    const events = [
      { type: "created", prompt: "Fix\x1b[2J it", settings: defaultSettings, ...created },
      { type: "agent_text", text: "All tests passed ✓" },
      { type: "tests_finished", run, failure: null },
      { type: "done", branch: "shonin/t-fix", commit, verification },
    ];
    const stamp = { taskId: "t", at: "2026-01-01T00:00:00Z" };
    const lines = events.map((event, index) => JSON.stringify({ ...stamp, seq: index + 1, ...event }));
    writeFileSync(join(folder, "run.jsonl"), lines.join("\n"));
    return shonin(["show", "--file", "run.jsonl"], { env: noDaemon });
  };

  test("gives the server's verdict, with escape codes spelt out", async () => {
    const { stdout } = await show({ kind: "server", command: "npm test", exitCode: 0, commit });
    expect(stdout).toContain("✓ Verified by the server: `npm test` passed with exit code 0");
    expect(stdout).toContain("Fix\\x1b[2J it");
    expect(existsSync(noDaemon.SHONIN_HOME)).toBe(false);
  });

  test.each([
    [{ kind: "self", exitCode: 0 }, "Self-checked"],
    [undefined, "Verification unknown"],
  ])("never words %j as a pass", async (verification, wording) => {
    const { stdout, stderr } = await show(verification);
    expect(stdout).toContain(wording);
    expect(stdout + stderr).not.toMatch(/passed|✓|exit/i);
  });

  test("names the line of a damaged log", async () => {
    const { exitCode, stderr } = await shonin(["show", "--file", "-"], { input: "\nnonsense" });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("line 2 is not an event")]);
  });
});

describe("with the local daemon", () => {
  test("two commands at once share one daemon, which stop ends", async () => {
    const results = await Promise.all([shonin(["list", "--json"]), shonin(["list", "--json"])]);
    expect(results.map(({ stdout, stderr }) => stdout + stderr)).toEqual(["[]", "[]"]);
    const { pid } = address();
    expect(JSON.parse((await shonin(["stop", "--json"])).stdout)).toEqual({ stopped: true, pid });
    expect(existsSync(join(home, "daemon.lock"))).toBe(false);
  });

  test("an idle daemon of another version is restarted", async () => {
    await shonin(["list"]);
    const { pid } = address();
    ageDaemon();
    expect(await shonin(["list"])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining("Restarting"),
    });
    expect(address().pid).not.toBe(pid);
  });

  test("the local token is never sent to another address", async () => {
    const seen = [];
    const other = createServer((request, response) => {
      seen.push(request.headers.authorization);
      response.end('{"items":[],"next":null}');
    });
    await new Promise((resolve) => other.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => other.close());
    const SHONIN_URL = `http://127.0.0.1:${other.address().port}`;
    expect((await shonin(["list"], { env: { SHONIN_URL } })).stderr).toContain("Set SHONIN_TOKEN");
    await shonin(["list"], { env: { SHONIN_URL, SHONIN_TOKEN: "theirs" } });
    expect(new Set(seen)).toEqual(new Set(["Bearer theirs"]));
  });

  test("doctor names a problem with its fix", async () => {
    const repo = repoWith({ "shonin.toml": 'tset = "make"' });
    const { exitCode, stdout } = await shonin(["doctor"], { cwd: repo.path });
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(/✓ Agent +claude \d.*✗ Settings.*did you mean "test"/s);
    repo.write({ "shonin.toml": 'test = "node --test | tail"' });
    expect((await shonin(["doctor"], { cwd: repo.path })).stdout).toContain("`| tail` hides");
  });

  test("a self-checked task exits 4 and then 3, and its work is checked out without loss", async () => {
    const repo = repoWith({ "b.txt": "" });
    const inRepo = (...args) => shonin(args, { cwd: repo.path, stripFinalNewline: false });
    const gate = await inRepo("run", "write a.txt");
    expect([gate.exitCode, gate.stdout]).toEqual([4, expect.stringContaining("\\x1b[2K\\x0dHidden?")]);
    const [, id, hash] = /shonin approve (\S+) --plan (\S+)/.exec(gate.stderr);
    expect((await inRepo("approve", id, "--plan", "zzzz")).stderr).toContain("not the current plan");
    expect((await inRepo("approve", id, "--plan", hash)).stdout).toContain("Approved revision 1");

    const watched = await inRepo("watch", id);
    expect(watched.exitCode).toBe(3);
    expect(watched.stdout + watched.stderr).not.toMatch(/passed|✓|exit/i);
    expect((await inRepo("logs", id)).stdout).toContain("agent says │ All tests passed.");
    expect((await inRepo("diff", id)).stdout).toContain("+\x1b[31mnew\r\n");

    repo.write({ "a.txt": "mine", ".git/info/exclude": "a.txt" });
    expect((await inRepo("checkout", id)).stderr).toContain("would be overwritten");
    expect((await inRepo("checkout", id, "--branch", "main")).stderr).toContain("is left as it is");
    const clone = join(folder, "clone");
    repo.git("clone", "--no-local", "--single-branch", ".", clone);
    expect((await inRepo("checkout", id, "--repo", clone)).stdout).toContain("(unverified)");
    expect(existsSync(join(clone, "a.txt"))).toBe(true);
  });

  describe.skipIf(!needs("tmux"))("in a terminal", () => {
    test("keys typed early do not open the gate, and another's decision closes it", async () => {
      const repo = repoWith({ ".gitignore": ".env" });
      repo.write({ ".env": "A=1" });
      const release = holdModel();
      const terminal = inTerminal(["run", "write a.txt", "--test", "test -f a.txt -a -f .env"], repo.path);
      await terminal.shows("Go on? [Y/n]");
      terminal.type("");
      await terminal.shows("Copy .env");
      terminal.type("y");
      await terminal.shows("Planning");
      terminal.type("a");
      release();
      await terminal.shows("Approve this plan?");
      terminal.type("s");
      await terminal.shows("What should change?");
      terminal.type("shorter");
      await terminal.shows(/revision 2.*Approve this plan\?/s);

      await shonin(["approve", /Task (\S+)/.exec(terminal.screen())[1]]);
      await terminal.shows(/Someone else decided.*Verified by the server.*\[exit 0\]/s);
    });

    test("Ctrl-C detaches, and a busy daemon of another version is left running", async () => {
      const repo = repoWith({ "b.txt": "" });
      const release = holdModel();
      const id = (await shonin(["run", "-", "--detach"], { cwd: repo.path, input: "write a.txt" })).stdout;
      const working = inTerminal(["watch", id], folder);
      await working.shows("Ctrl-C detaches");
      working.interrupt();
      await working.shows(new RegExp(`shonin watch ${id}\\s+\\[exit 130\\]`));

      const before = address();
      ageDaemon();
      expect((await shonin(["list"])).stderr).toContain("busy with 1 task");
      expect(address().pid).toBe(before.pid);
      writeFileSync(join(home, "daemon.json"), JSON.stringify(before));

      release();
      const waiting = inTerminal(["watch", id], folder);
      await waiting.shows("Approve this plan?");
      waiting.interrupt();
      await waiting.shows("[exit 130]");
      expect((await shonin(["list", "--state", "awaiting_approval"])).stdout).toContain(id);
    });
  });
});
