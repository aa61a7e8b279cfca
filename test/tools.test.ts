import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { processTable } from "@shonin/host/process/table";
import { HOG } from "@shonin/host/run/testing/children";
import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { execa } from "execa";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { shoninBin } from "./support/daemon.ts";
import { available } from "./support/needs.ts";
import { makeRepo, writeFiles } from "./support/repo.ts";

const root = mkdtempSync(join(tmpdir(), "shonin-tools-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));
writeFileSync(join(root, "shonin"), `#!/bin/sh\nexec '${process.execPath}' '${shoninBin}' "$@"\n`, {
  mode: 0o755,
});
const env = {
  PATH: `${root}:${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
  HOME: root,
  SHONIN_HOME: join(root, "state"),
};
const shonin = (args, options = {}) =>
  execa("shonin", args, {
    cwd: root,
    extendEnv: false,
    reject: false,
    ...options,
    env: { ...env, ...options.env },
  });
const newFolder = () => mkdtempSync(join(root, "case-"));

describe("cap", () => {
  test("passes on the environment, a stream and the exit code, and leaves nothing behind", async () => {
    const marker = randomUUID();
    const temporary = newFolder();
    const script = `setsid sleep 50 & while read line; do echo "$line $MARKER"; done; echo aside >&2; exit 137`;
    const cap = shonin(["cap", "--", "sh", "-c", script], { env: { MARKER: marker, TMPDIR: temporary } });
    cap.stdin.write("one\n");
    await once(cap.stdout, "data");
    cap.stdin.end("two\n");
    expect(await cap).toMatchObject({
      exitCode: 137,
      stdout: `one ${marker}\ntwo ${marker}`,
      stderr: "aside",
    });
    const pids = (await processTable.scan(() => true)).map(({ pid }) => pid);
    expect(await processTable.withVariable(pids, `MARKER=${marker}`)).toEqual([]);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test.each([
    [137, /exceeded the 150 MB cap/, ["--memory", "150M", "--", "node", "-e", HOG]],
    [124, /did not finish within/, ["--timeout", "200ms", "sh", "-c", "trap 'exit 0' TERM; sleep 50 & wait"]],
    [127, /"no-such-program" was not found/, ["--", "no-such-program"]],
  ])("exits %i with a diagnosis and the back end", async (code, diagnosis, args) => {
    const { exitCode, stdout, stderr } = await shonin(["cap", ...args]);
    expect(stderr).toMatch(diagnosis);
    expect(stderr).toMatch(/Back end: (systemd|watchdog)/);
    expect([exitCode, stdout]).toEqual([code, ""]);
  });

  test("gives the command the first Ctrl-C, and stops it at the second", async () => {
    const source = `process.on("SIGINT", () => console.log("caught")); console.log("ready"); setTimeout(() => {}, 50000)`;
    const cap = shonin(["cap", "--", "node", "-e", source]);
    for (let presses = 0; presses < 2; presses++) {
      await once(cap.stdout, "data");
      cap.kill("SIGINT");
    }
    expect(await cap).toMatchObject({ exitCode: 130, stdout: "ready\ncaught" });
  });
});

const namespace = ["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
const hasNamespace = spawnSync("bwrap", [...namespace, "true"]).status === 0;

const MCP_SERVER = `
  import { execSync, spawn } from "node:child_process";
  import { createInterface } from "node:readline";
  spawn("sleep", ["51"], { stdio: "ignore", detached: true });
  execSync("setsid sleep 52 >/dev/null 2>&1 & env -i sleep 53 >/dev/null 2>&1 &");
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, params } = JSON.parse(line);
    const about = { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo: { name: "tiny", version: "1" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: about }));
  }`;

describe.skipIf(!available("a PID namespace", hasNamespace))("reap, called by the real claude", () => {
  // Both have a namespace for safety. Only one that began with the marker proves anything to `reap`.
  test.each([
    ["in the run's own namespace", true],
    ["without one", false],
  ])("ends leftovers and nothing else, %s", async (_name, isOwn) => {
    const folder = newFolder();
    writeFiles(folder, {
      "mcp.mjs": MCP_SERVER,
      "leave.sh": `exec >/dev/null 2>&1
        sleep 41 &
        (setsid sleep 42 &)
        sh -c 'trap "" TERM; env -i sleep 43 & wait' &
        env -i setsid sleep 44 &`,
      // By the time that it reaps, it has no ancestor in the run.
      "later.sh": `until [ -e go ]; do sleep 0.05; done; shonin reap > later.txt; touch finished`,
    });
    const calls = [
      "sh leave.sh",
      "sleep 45 & shonin reap | cat > reaped.txt; ps -eo args > after.txt",
      "sh later.sh >/dev/null 2>&1 &",
      "touch go; until [ -e finished ]; do sleep 0.05; done; shonin test > tests.txt 2>&1",
    ];
    const model = await startScriptedModel(({ step }) =>
      calls[step] ? { tool: "Bash", input: { command: calls[step] } } : { text: "Still here." },
    );
    onTestFinished(() => model.close());
    const runId = randomUUID();
    const servers = JSON.stringify({ mcpServers: { tiny: { command: "node", args: ["mcp.mjs"] } } });
    const agent = [claudeBin, "-p", "Go.", "--allowedTools", "Bash", "--mcp-config", servers];
    const stranger = isOwn ? "" : "(SHONIN_RUN=another setsid sleep 54 >/dev/null 2>&1 &);";
    const start = `${stranger} SHONIN_RUN=${runId} exec setsid "$@"`;
    const { stdout } = await execa("bwrap", [...namespace, "sh", "-c", start, "sh", ...agent], {
      cwd: folder,
      stdin: "ignore",
      extendEnv: false,
      env: {
        ...env,
        ...offlineEnvironment({ url: model.url, home: folder }),
        ...(isOwn && { SHONIN_RUN: runId }),
        SHONIN_TASK: "3f9a",
        SHONIN_TEST_COMMAND: "echo tested",
      },
    });

    const read = (name) => readFileSync(join(folder, name), "utf8");
    const sleepsIn = (name) =>
      [...read(name).matchAll(/^(?: +\d+ +)?sleep (\d\d)$/gm)].map((match) => Number(match[1])).sort();
    expect(stdout).toBe("Still here.");
    expect(sleepsIn("reaped.txt")).toEqual(isOwn ? [41, 42, 43, 44] : [41, 42, 43]);
    expect(sleepsIn("after.txt")).toEqual(isOwn ? [45, 51, 52, 53] : [44, 45, 51, 52, 53, 54]);
    expect(read("after.txt")).toMatch(/^node mcp\.mjs$/m);
    expect(read("later.txt")).toMatch(/^Ended 1 leftover:\n +\d+ +sleep 45\n$/);
    expect(read("tests.txt")).toContain("\ntested\nThe tests exited 0. This is no verdict");
  });
});

describe("test", () => {
  test("builds, then runs the checkout's tests from its root, with the arguments", async () => {
    const repo = makeRepo({
      "shonin.toml": `build = "echo built"\ntest = "echo first && sh suite.sh # all"\nenv = { ZONE = "UTC" }`,
      "suite.sh": `printf '%s\\n' "$ZONE" "$@"; exit 3`,
    });
    onTestFinished(repo.remove);
    const cwd = join(repo.path, "deeper");
    mkdirSync(cwd);
    const { exitCode, stdout, stderr } = await shonin(["test", "--", "--filter=Foo", "a $b"], { cwd });
    expect([exitCode, stdout]).toEqual([3, "built\nfirst\nUTC\n--filter=Foo\na $b"]);
    expect(stderr).toContain("no verdict");
  });

  test("stops at a task's failed build", async () => {
    const task = { SHONIN_TASK: "3f9a", SHONIN_BUILD_COMMAND: "exit 7", SHONIN_TEST_COMMAND: "echo tested" };
    expect(await shonin(["test"], { env: task })).toMatchObject({ exitCode: 7, stdout: "" });
  });
});

test.each([
  ["approve a plan", ["approve", "3f9a"]],
  ["start a daemon", ["list"]],
  ["start a daemon", ["serve", "--port", "0"]],
])("a step cannot %s with %j", async (action, args) => {
  const { exitCode, stderr } = await shonin(args, { env: { SHONIN_TASK: "3f9a" } });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(`A task cannot ${action}`)]);
  expect(existsSync(env.SHONIN_HOME)).toBe(false);
});
