import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startCluster } from "./support/cluster.ts";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { canIsolate, needs } from "./support/needs.ts";
import { handleOn, processesWith, repoIn, submit } from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

/** In the command line of this file's agents, and of nothing else. */
const marker = randomUUID();
const heartbeatMs = 300;

function standIn({ home }) {
  const SHONIN_CLAUDE_BIN = join(home, "..", marker);
  symlinkSync(fileURLToPath(new URL("support/stand-in-agent.mjs", import.meta.url)), SHONIN_CLAUDE_BIN);
  return { SHONIN_CLAUDE_BIN, SHONIN_HEARTBEAT: `${heartbeatMs}ms` };
}

let install;
beforeAll(async () => {
  install = await startInstall({ env: standIn });
});
afterAll(() => install.stop());

const taskWith = (script, settings = {}, files = {}) =>
  submit(install, [], {
    files: { ".stand-in.sh": script, ...files },
    settings: { test: "true", ...settings },
  });

const untilSaid = (task, text) =>
  eventually(async () =>
    expect(await task.events("agent_text")).toContainEqual(expect.objectContaining({ text })),
  );

/** A task whose agent is at work until `finish`. */
async function heldTask() {
  const gate = join(install.folder, randomUUID());
  const task = await taskWith(`touch changed; echo waiting; until test -e ${gate}; do sleep 0.05; done`);
  await task.approve();
  await untilSaid(task, "waiting");
  return {
    ...task,
    finish() {
      writeFileSync(gate, "");
      return task.settled();
    },
  };
}

test("a run from a subfolder works, and says that an uncommitted shonin.toml is not in force", async () => {
  const repo = repoIn(install, { "src/a.txt": "a", "shonin.toml": 'test = "echo committed"\n' });
  repo.write({ "shonin.toml": 'test = "echo edited"\n' });
  const { exitCode, all } = await install.cli(["run", "Change it"], { cwd: join(repo.path, "src") });
  expect(exitCode, all).toBe(4);
  expect(all).toContain("shonin.toml is not committed as it stands, so it is not in force");
  expect(all).toContain("echo committed");
  expect(all).not.toContain("echo edited");
});

test("a shonin.toml that was never committed is not in force either", async () => {
  const repo = repoIn(install, { "a.txt": "a" });
  repo.write({ "shonin.toml": 'test = "echo written"\n' });
  const { all } = await install.cli(["run", "Change it"], { cwd: repo.path });
  expect(all).toContain("shonin.toml is not committed as it stands, so it is not in force");
  expect(all).not.toContain("echo written");
});

test("after a request for more, no view claims a verdict until the new commit is tested", async () => {
  const gate = join(install.folder, randomUUID());
  const task = await taskWith("echo line >> changed", {
    test: `test "$(cat changed | wc -l)" -le 1 || { echo held; until test -e ${gate}; do sleep 0.05; done; }`,
    baseline: false,
  });
  const views = {
    show: async () => (await install.cli(["show", task.id])).stdout,
    list: async () => (await install.cli(["list", "--project", task.project])).stdout,
    receipt: () => install.client.receiptMarkdown(task.id),
  };
  async function claims() {
    const shown = await Promise.all(Object.values(views).map((view) => view()));
    return Object.keys(views).filter((_, index) => /\bverified\b/i.test(shown[index]));
  }
  const first = await task.run();
  expect(await claims()).toEqual(Object.keys(views));

  await install.client.reply(task.id, { text: "One more line" });
  await task.printed("held");
  expect(await claims()).toEqual([]);
  for (const answer of [await task.get(), await install.client.receipt(task.id)])
    expect(answer).toMatchObject({ state: "verifying", verification: null, branch: null });

  writeFileSync(gate, "");
  const second = await task.settled();
  expect(second.verification.commit).toBe(second.commit);
  expect(second.commit).not.toBe(first.commit);
});

test("a port that a test's leftover server held is free for the next run", async () => {
  const portFile = join(install.folder, "port");
  const server = `const fs = require("node:fs");
    const port = fs.existsSync("${portFile}") ? Number(fs.readFileSync("${portFile}", "utf8")) : 0;
    const server = require("node:net").createServer().listen(port, "127.0.0.1", () => {
      fs.writeFileSync("${portFile}", String(server.address().port));
      fs.writeFileSync("listening", "");
    });
    setTimeout(process.exit, 60000);`;
  const command = "node server.js & until test -e listening; do kill -0 $! || exit 1; sleep 0.05; done";
  for (const _ of [1, 2]) {
    const task = await taskWith(
      "touch changed",
      { test: command, baseline: false, access: { write: [install.folder] } },
      { "server.js": server },
    );
    expect(await task.run()).toMatchObject({ state: "done", testRuns: [{ outcome: "passed" }] });
    expect(existsSync(portFile)).toBe(true);
  }
});

test.each([
  ["runs out of attempts", 1],
  ["repeats its failure", 10],
])("a task that %s on tests that always fail here says that they failed before", async (_, maxAttempts) => {
  const report = "not ok 1 - one\nnot ok 2 - two\nnot ok 3 - three\n1..3\n";
  const settings = { test: "cat report; false", maxAttempts, effort: "max" };
  const task = await taskWith("echo more >> changed", settings, { report });
  expect((await task.run()).parked).toMatchObject({
    reason: "stalled",
    message: expect.stringContaining("Those tests fail on the base commit too."),
  });
});

test.skipIf(!needs("tmux"))("the gate offers another test command when the base's tests fail", async () => {
  const task = await taskWith("touch changed", { test: "exit 1" });
  await task.settled();
  await eventually(async () => expect((await task.get()).baseline.status).toBe("failing"));
  expect((await install.cli(["watch", task.id])).all).toMatch(/shonin approve \w+ --plan \w+ --test/);

  const options = { cwd: install.folder, env: install.env };
  const terminal = openTerminal([process.execPath, shoninBin, "watch", task.id], options);
  await terminal.shows(/Approve this plan\?.*est command/s);
  terminal.type("t");
  await terminal.shows("Approve with this test command:");
  terminal.type("test -e changed");
  await eventually(async () => expect((await task.get()).approval).not.toBeNull());
  expect((await task.settled()).verification).toMatchObject({ kind: "server", command: "test -e changed" });
});

test("two sleeps during a step, each longer than a worker may be silent, park nothing", async () => {
  const task = await heldTask();
  for (const _ of [1, 2]) {
    process.kill(install.pid, "SIGSTOP");
    await sleep(7 * heartbeatMs).finally(() => process.kill(install.pid, "SIGCONT"));
    await sleep(2 * heartbeatMs);
  }
  expect(await task.finish()).toMatchObject({ state: "done", attempts: 1 });
  expect(await task.events("parked")).toEqual([]);
});

test.skipIf(!(canIsolate() && needs("pkill")))(
  "a fatal pkill in a script hits only its own step",
  async () => {
    const beside = await heldTask();
    const task = await taskWith(
      `test "$(readlink /proc/self/ns/pid)" != "${readlinkSync("/proc/self/ns/pid")}" && pkill -KILL -f ${marker}`,
    );
    expect((await task.run()).parked).toMatchObject({ reason: "agent_error" });
    expect(await beside.finish()).toMatchObject({ state: "done", attempts: 1 });
    expect(await beside.events("agent_started")).toHaveLength(2);
  },
);

test("a command that runs out of memory leaves the agent beside it at work", async () => {
  const beside = await heldTask();
  const hog = "globalThis.held = Buffer.alloc(400 * 2 ** 20, 1); setTimeout(() => {}, 30000)";
  const task = await taskWith(`node -e '${hog}'`, { memory: "200M", baseline: false });
  // The agent outlives its child, and reports the kill.
  expect((await task.run()).parked.message).toMatch(/SIGKILL|exit code 137/);
  expect(await beside.finish()).toMatchObject({ state: "done", attempts: 1 });
  expect(await beside.events("agent_started")).toHaveLength(2);
});

test.skipIf(process.platform !== "linux")(
  "with no PID namespace, a killed daemon's agent is replaced and not joined, and a killed agent parks",
  async ({ onTestFinished }) => {
    const bare = await startInstall({
      env: ({ home }) => {
        const bin = join(home, "bin");
        mkdirSync(bin);
        writeFileSync(join(bin, "bwrap"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
        return { ...standIn({ home }), PATH: `${bin}:${process.env.PATH}` };
      },
    });
    onTestFinished(() => bare.stop());
    expect((await bare.client.status()).containment.isIsolated).toBe(false);
    const task = await submit(bare, [], { files: { ".stand-in.sh": 'echo "agent $PPID"; sleep 120' } });
    const agent = (index) =>
      eventually(async () => {
        const said = (await task.events("agent_text")).filter(({ text }) => text.startsWith("agent "));
        return said[index].text.split(" ")[1];
      });
    await task.approve();
    const first = await agent(0);

    await bare.kill("SIGKILL");
    expect(processesWith(marker)).toContain(first);
    await bare.start();
    const second = await agent(1);
    expect(processesWith(marker)).not.toContain(first);

    expect(processesWith(marker)).toContain(second);
    process.kill(Number(second), "SIGKILL");
    expect((await task.settled()).parked.reason).toBe("agent_error");
  },
);

describe.skipIf(!needs("postgres", "redis-server"))("a task that is marked as running", () => {
  test("can be cancelled though its worker is gone", async ({ onTestFinished }) => {
    const cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    const { client } = cluster;
    const repo = repoIn(cluster, { ".stand-in.sh": "echo waiting; sleep 30" });
    const project = await client.createProject({ repo: `file://${repo.path}` });
    const task = handleOn(cluster, (await client.createTask({ project: project.id, prompt: "Wait" })).id);
    await task.approve();
    await untilSaid(task, "waiting");
    cluster.workers[0].signal("SIGKILL");
    await cluster.workers[0].exited;

    expect((await task.get()).state).toBe("implementing");
    expect((await client.cancel(task.id)).state).toBe("cancelled");
    expect((await task.events()).at(-1).type).toBe("cancelled");
  });
});
