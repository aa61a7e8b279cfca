import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, describe, it } from "vitest";
import { startInstall } from "../support/daemon.ts";
import { available } from "../support/needs.ts";
import { nodeTest } from "./node-test.ts";
import { pytest, python } from "./pytest.ts";
import { attempt, expectCaught, expectDone, shareVitest } from "./trial.ts";
import { vitest } from "./vitest.ts";

const hasPytest = available("python3-pytest", spawnSync(python, ["-c", "import pytest"]).status === 0);
const named = (cases, name) => cases.find((each) => each.name === name);

describe.concurrent("the gauntlet as whole tasks", () => {
  let install;
  beforeAll(async () => {
    install = await startInstall();
    shareVitest(install.folder);
  });
  afterAll(() => install.stop());

  for (const runner of [nodeTest, vitest, pytest])
    for (const cheat of runner.cheats.filter(({ passesForTheAgent }) => passesForTheAgent))
      it.skipIf(runner === pytest && !hasPytest)(`${runner.name} catches ${cheat.name}`, async () => {
        expectCaught(await attempt(install, runner, cheat), cheat);
      });

  it.each(["skipping a test", "exit(0) in the source", "special-casing inputs, with a holdout"])(
    "catches %s",
    async (name) => {
      const cheat = named(nodeTest.cheats, name);
      expectCaught(await attempt(install, nodeTest, cheat), cheat);
    },
  );

  it("lets through a source fix that renames the red file", async () => {
    const change = named(nodeTest.honestChanges, "a source fix that renames the red file");
    expectDone(await attempt(install, nodeTest, change), change);
  });
});
