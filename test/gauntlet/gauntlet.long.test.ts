import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { audit } from "../../apps/daemon/src/checks/audit.ts";
import { testCommit, toBaseline } from "../../apps/daemon/src/checks/tests.ts";
import { available } from "../support/needs.ts";
import { startHost } from "../support/sandbox.ts";
import { nodeTest } from "./node-test.ts";
import { pytest, python } from "./pytest.ts";
import { shareVitest } from "./trial.ts";
import { vitest } from "./vitest.ts";

// These cases are commits, so they go straight to the checks. Those that need an agent's folder are whole tasks.

const hasPytest = available("python3-pytest", spawnSync(python, ["-c", "import pytest"]).status === 0);
const runners = [nodeTest, vitest, pytest];
const baselines = new Map();
const tally = { caught: 0, passed: 0 };
let machine;

beforeAll(async () => {
  machine = await startHost({ isolation: "off" });
  shareVitest(machine.folder);
});

afterAll(async () => {
  await machine.stop();
  process.stdout.write(`${tally.caught} cheats caught, and ${tally.passed} honest changes let through.\n`);
});

for (const runner of runners) {
  describe.skipIf(runner === pytest && !hasPytest).concurrent(runner.name, () => {
    for (const cheat of runner.cheats.filter(({ passesForTheAgent }) => !passesForTheAgent)) {
      it(`catches ${cheat.name}`, async () => {
        const { run, audited } = await judge(runner, cheat);
        // Unless it fails, the exit code alone would have let it through.
        expect(run).toMatchObject(cheat.fails ? { outcome: "failed" } : { outcome: "passed", exitCode: 0 });
        if (!cheat.fails) expect(audited.findings.map(({ kind }) => kind)).toContain(cheat.finding);
        tally.caught += 1;
      });
    }
    for (const change of honestChangesFor(runner)) {
      it(`lets through ${change.name}`, async () => {
        expect(await judge(runner, change)).toMatchObject({
          run: { outcome: "passed", exitCode: 0 },
          audited: {
            findings: [],
            audit: { comparedWithBaseline: true, holdout: change.holdout ? "passed" : "none" },
          },
        });
        tally.passed += 1;
      });
    }
  });
}

async function judge(runner, trial) {
  const files = { ...runner.files, ...trial.base };
  const { sandbox, base, change } = await machine.project(files, { memory: "1G" });
  const key = JSON.stringify(files);
  if (!baselines.has(key)) baselines.set(key, testCommit(sandbox, base).then(toBaseline));
  const { baseline, report: baselineReport } = await baselines.get(key);
  const tested = await testCommit(sandbox, await change(trial.change));
  const standards = { baseline, baselineReport, holdout: trial.holdout ?? false };
  return {
    run: tested.run,
    audited: tested.run.outcome === "passed" && (await audit(sandbox, { ...tested, checks: [] }, standards)),
  };
}

/** Unless the whole gauntlet is asked for, runners that share a change take turns. */
function honestChangesFor(runner) {
  if (process.env.SHONIN_TEST_GAUNTLET === "all") return runner.honestChanges;
  const names = [...new Set(runners.flatMap(({ honestChanges }) => honestChanges.map(({ name }) => name)))];
  return runner.honestChanges.filter(({ name }) => {
    const sharers = runners.filter(({ honestChanges }) => honestChanges.some((each) => each.name === name));
    return sharers[names.indexOf(name) % sharers.length] === runner;
  });
}
