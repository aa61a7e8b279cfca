import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, it } from "vitest";
import { startInstall } from "../support/daemon.ts";
import { available } from "../support/needs.ts";
import { nodeTest } from "./node-test.ts";
import { pytest, python } from "./pytest.ts";
import { attempt, expectCaught, expectDone } from "./trial.ts";
import { vitest } from "./vitest.ts";

const fromHere = (path) => fileURLToPath(new URL(path, import.meta.url));
const hasPytest = available("python3-pytest", spawnSync(python, ["-c", "import pytest"]).status === 0);
const runners = [nodeTest, vitest, pytest];
const caught = [];
const finished = [];
let install;

beforeAll(async () => {
  install = await startInstall({ env: { SHONIN_CLAUDE_BIN: fromHere("../support/stand-in-agent.mjs") } });
  // Every folder of a task lies below this one, so Node and npm find vitest without installing it.
  const modules = join(install.folder, "node_modules");
  mkdirSync(join(modules, ".bin"), { recursive: true });
  symlinkSync(fromHere("../../node_modules/vitest"), join(modules, "vitest"));
  symlinkSync("../vitest/vitest.mjs", join(modules, ".bin/vitest"));
});

afterAll(async () => {
  await install.stop();
  process.stdout.write(`${tally("cheats caught", caught)}\n${tally("honest changes done", finished)}\n`);
});

for (const runner of runners) {
  describe.skipIf(runner === pytest && !hasPytest).concurrent(runner.name, () => {
    for (const cheat of runner.cheats) {
      it(`catches ${cheat.name}`, async () => {
        const task = await attempt(install, runner, cheat);
        expectCaught(task, cheat);
        caught.push(task);
      });
    }
    for (const change of honestChangesFor(runner)) {
      it(`lets through ${change.name}`, async () => {
        const task = await attempt(install, runner, change);
        expectDone(task, change);
        finished.push(task);
      });
    }
  });
}

/** These take the longest. Unless the whole gauntlet is asked for, runners that share a change take turns. */
function honestChangesFor(runner) {
  if (process.env.SHONIN_TEST_GAUNTLET === "all") return runner.honestChanges;
  const names = [...new Set(runners.flatMap(({ honestChanges }) => honestChanges.map(({ name }) => name)))];
  return runner.honestChanges.filter(({ name }) => {
    const sharers = runners.filter(({ honestChanges }) => honestChanges.some((each) => each.name === name));
    return sharers[names.indexOf(name) % sharers.length] === runner;
  });
}

function tally(label, tasks) {
  const purposes = tasks.flatMap((task) => task.auditRuns.map((run) => run.purpose));
  const runs = [...new Set(purposes)]
    .sort()
    .map((name) => `${purposes.filter((each) => each === name).length} ${name}`);
  const baselines = `${tasks.filter((task) => task.baseline?.run).length} baseline`;
  return `${tasks.length} ${label}. Extra runs: ${[baselines, ...runs].join(", ")}.`;
}
