import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRunner } from "../runner.ts";
import { ENV, ROOMY } from "./children.ts";

/** A pid means nothing outside its namespace, so a case's children are known by how long they sleep. */
export const uniqueNap = () => `200.${randomInt(1e8, 1e9)}`;

export function applies({ needs }, { backend, isIsolated }) {
  const has = {
    namespace: isIsolated,
    systemd: backend === "systemd",
    plain: backend === "watchdog" && !isIsolated,
  };
  return needs === undefined || has[needs];
}

/** Runs a case on a runner of its own, then checks that it left no process and no record. */
export async function runCase(each, options) {
  const [ledger, folder] = ["ledger", "case"].map((name) =>
    realpathSync(mkdtempSync(join(tmpdir(), `shonin-${name}-`))),
  );
  const nap = uniqueNap();
  try {
    // Unless a case shortens it, the grace is too long to wait out unnoticed.
    const runner = await createRunner({
      ledger,
      pollMs: 20,
      graceMs: 180_000,
      ...each.durations,
      ...options,
    });
    const attempt = (argv, changes) => collect(runner, { argv, cwd: folder, env: ENV, ...changes });
    await each.run({ ...runner, attempt, folder, ledger, nap });
    assert.deepEqual(survivors(nap), []);
    assert.deepEqual(readdirSync(ledger), []);
  } finally {
    for (const path of [ledger, folder]) rmSync(path, { recursive: true, force: true });
  }
}

async function collect(runner, { limits, onOutput, ...command }) {
  const text = { stdout: "", stderr: "" };
  const keep = (chunk, stream) => {
    text[stream] += chunk;
    return onOutput?.(chunk, stream);
  };
  const result = await runner.run({ ...command, onOutput: keep }, { ...ROOMY, ...limits });
  assert.equal(result.backend, runner.containment.backend);
  return { ...result, ...text };
}

export function survivors(nap) {
  return commandLines().filter((line) => line.includes(nap));
}

function commandLines() {
  if (!existsSync("/proc/self"))
    return execFileSync("ps", ["-Aww", "-o", "args="], { encoding: "utf8" }).split("\n");
  return readdirSync("/proc")
    .filter(Number)
    .map((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8");
      } catch {
        return "";
      }
    });
}

export function assertHas(result, expected) {
  assert.deepEqual(result, { ...result, ...expected });
}

export function cancelOnOutput() {
  const controller = new AbortController();
  return { signal: controller.signal, onOutput: () => controller.abort() };
}

/** For a case that must allow a child some time: a slow machine gets to try again with more. */
export async function withEnoughTime(attempt) {
  for (const ms of [300, 2000]) {
    try {
      return await attempt(ms);
    } catch (error) {
      if (!(error instanceof assert.AssertionError)) throw error;
    }
  }
  return attempt(15_000);
}
