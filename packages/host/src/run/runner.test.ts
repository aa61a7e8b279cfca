import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { available, needs } from "../../../../test/support/needs.ts";
import { currentOwner } from "../process/owner.ts";
import { processTable } from "../process/table.ts";
import { temporaryFolder } from "../testing/folder.ts";
import { startScript } from "../testing/script.ts";
import { probeNamespace } from "./namespace/probe.ts";
import { createRunner } from "./runner.ts";
import { ENV, leave, living, MB, node, ROOMY, sh } from "./testing/children.ts";

import { survivors, uniqueNap } from "./testing/trial.ts";

const hasNamespace = available("a PID namespace", (await probeNamespace()).found !== null);
const only = { systemd: false, namespace: false };
const startOwner = (ledger, timeoutMs, argv, backend = "watchdog") =>
  startScript(new URL("./testing/owner.ts", import.meta.url), backend, ledger, String(timeoutMs), ...argv);
const reapStale = async (ledger) => (await createRunner({ only, ledger, graceMs: 200 })).reapStale();
const recorded = (ledger) => readdirSync(ledger).map((name) => readFileSync(join(ledger, name), "utf8"));

function startSleeper(env = {}) {
  const child = spawn("sleep", ["50"], { env: { ...ENV, ...env } });
  onTestFinished(() => void child.kill());
  return child.pid;
}

async function writeAbandoned(ledger, { owner = {}, lines = "" } = {}) {
  const runId = randomUUID();
  const dead = { ...(await currentOwner()), nonce: "gone", ...owner };
  writeFileSync(join(ledger, `${runId}.run`), `${JSON.stringify(dead)}\n${lines}`);
  return runId;
}

/** For a process that the test started and that the runner is expected to leave alone. */
async function killAfterTest(pid) {
  const [{ startedAt }] = await processTable.read([pid]);
  onTestFinished(async () => {
    if ((await processTable.read([pid]))[0]?.startedAt === startedAt) process.kill(pid, "SIGKILL");
  });
}

describe("the watchdog's limits", () => {
  async function run(argv, { limits, table, ledger = temporaryFolder() } = {}) {
    const runner = await createRunner({ only, ledger, table, pollMs: 20, drainMs: 50 });
    let text = "";
    const onOutput = (chunk) => {
      text += chunk;
    };
    return { ...(await runner.run({ argv, cwd: "/", env: ENV, onOutput }, { ...ROOMY, ...limits })), text };
  }

  test.skipIf(!needs("perl") || !available("/proc", process.platform === "linux"))(
    "shared pages count once",
    async () => {
      const script = `$x = "a"; $x x= 60 * ${MB}; fork; fork; fork; select(undef, undef, undef, 0.5)`;
      const result = await run(["perl", "-e", script], { limits: { memoryBytes: 250 * MB } });
      expect(result).toMatchObject({ ending: "exited", exitCode: 0 });
    },
  );

  test("a process out of reach that holds stdout does not hold the run", async () => {
    const blind = { ...processTable, scan: async () => [] };
    const result = await run(node(leave('{ detached: true, stdio: "inherit" }')), { table: blind });
    await killAfterTest(Number(result.text));
    expect(result).toMatchObject({ ending: "exited", exitCode: 0 });
  });

  test("a process table that fails does not leave the command running", async () => {
    let scans = 0;
    const table = { ...processTable, scan: async () => (scans++ ? Promise.reject(new Error("EMFILE")) : []) };
    const result = await run(["sleep", "50"], { table, limits: { timeoutMs: 50 } });
    expect(result.ending).toBe("timed_out");
    expect(result.exitCode).toBe(137);
  });

  test("a run does not examine the processes of another that it knows", async () => {
    const examined = [];
    const withVariable = (pids, variable) => {
      examined.push(...pids);
      return processTable.withVariable(pids, variable);
    };
    const [cwd, table] = [temporaryFolder(), { ...processTable, withVariable }];
    const runner = await createRunner({ only, ledger: temporaryFolder(), table, pollMs: 20 });
    let pid = "";
    const onOutput = (chunk) => {
      pid += chunk;
    };
    const start = (script) => runner.run({ argv: sh(script), cwd, env: ENV, onOutput }, ROOMY);
    await Promise.all([
      start("touch up; until [ -e over ]; do sleep 0.05; done"),
      start(
        "until [ -e up ]; do sleep 0.05; done; sleep 0.3; sleep 0.5 & echo $!; wait; touch over; sleep 0.2",
      ),
    ]);
    expect(Number(pid)).toBeGreaterThan(0);
    expect(examined).not.toContain(Number(pid));
  });

  test("nothing starts unless its ownership can be recorded", async () => {
    const ledger = temporaryFolder();
    const runner = await createRunner({ only, ledger });
    rmSync(ledger, { recursive: true });
    const result = await runner.run({ argv: ["true"], cwd: "/", env: ENV, onOutput: () => {} }, ROOMY);
    expect(result).toMatchObject({ ending: "not_started", error: expect.stringContaining(ledger) });
  });

  test("time in which the owner is stopped does not count", async () => {
    const ledger = temporaryFolder();
    const owner = startOwner(ledger, 1000, sh("echo up; until [ -e go ]; do sleep 0.05; done; sleep 0.1"));
    await owner.nextLine();
    owner.child.kill("SIGSTOP");
    await sleep(1100);
    owner.child.kill("SIGCONT");
    writeFileSync(join(ledger, "go"), "");
    expect(await owner.nextLine()).toBe("exited");
  });
});

describe("reapStale", () => {
  test("ends what a killed owner left, and nothing of a live owner or another ledger", async () => {
    const [ledger, otherLedger] = [temporaryFolder(), temporaryFolder()];
    const escaper = node(
      `${leave('{ detached: true, env: {}, stdio: "ignore" }')} setTimeout(() => {}, 50000)`,
    );
    const sleeper = sh("echo $$; exec sleep 50");
    const owners = [
      startOwner(ledger, 50_000, escaper),
      startOwner(ledger, 50_000, sleeper),
      startOwner(otherLedger, 50_000, sleeper),
    ];
    const pids = await Promise.all(owners.map(async (owner) => Number(await owner.nextLine())));
    const [{ parent }] = await processTable.read([pids[0]]);
    for (const pid of [parent, ...pids]) await killAfterTest(pid);
    await expect.poll(() => recorded(ledger).join(""), { timeout: 20_000 }).toContain(`\n${pids[0]} `);
    await Promise.all([owners[0].crash(), owners[2].crash()]);
    // With its parent gone, only the ledger ties the escaper to the run.
    process.kill(parent, "SIGKILL");
    await expect.poll(() => living([parent]), { timeout: 20_000 }).toEqual([]);

    expect(await reapStale(ledger)).toBe(1);
    expect(await living(pids)).toEqual(pids.slice(1));
    expect(recorded(ledger)).toHaveLength(1);
    expect(await reapStale(ledger)).toBe(0);
  });

  test("finds by its marker a process whose pid was never recorded, and spares its session", async () => {
    const ledger = temporaryFolder();
    const runId = await writeAbandoned(ledger);
    const pids = [startSleeper({ SHONIN_RUN: runId }), startSleeper({ NOT_SHONIN_RUN: runId })];
    expect(await reapStale(ledger)).toBe(1);
    expect(await living(pids)).toEqual(pids.slice(1));
  });

  test("spares a reused pid, and drops records that are garbled or from another boot", async () => {
    const ledger = temporaryFolder();
    const [{ pid, startedAt }] = await processTable.read([startSleeper()]);
    await writeAbandoned(ledger, { lines: `${pid} ${startedAt - 1}\n` });
    await writeAbandoned(ledger, { owner: { bootId: "earlier" }, lines: `${pid} ${startedAt}\n` });
    writeFileSync(join(ledger, `${randomUUID()}.run`), "\0");
    expect(await reapStale(ledger)).toBe(0);
    expect(await living([pid])).toEqual([pid]);
    expect(recorded(ledger)).toEqual([]);
  });
});

test.skipIf(!hasNamespace)("a namespace dies with its owner", async () => {
  const nap = uniqueNap();
  const owner = startOwner(
    temporaryFolder(),
    50_000,
    sh(`setsid sleep ${nap} & echo up; wait`),
    "watchdog+namespace",
  );
  await owner.nextLine();
  await owner.crash();
  await expect.poll(() => survivors(nap)).toEqual([]);
});

test.skipIf(process.platform !== "linux").each([
  ["missing", null, "not on PATH"],
  ["refused", "echo 'bwrap: No permissions' >&2; exit 1", "bwrap: No permissions"],
])("falls back and says why when bubblewrap is %s", async (_name, script, cause) => {
  const folder = temporaryFolder();
  if (script) writeFileSync(join(folder, "bwrap"), `#!/bin/sh\n${script}`, { mode: 0o755 });
  vi.stubEnv("PATH", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await createRunner({ ledger: temporaryFolder() })).containment).toMatchObject({
    backend: "watchdog",
    isIsolated: false,
    shortfalls: [{ lacks: "systemd" }, { lacks: "namespace", cause: expect.stringContaining(cause) }],
  });
});
