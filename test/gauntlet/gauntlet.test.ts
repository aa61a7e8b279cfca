import { afterAll, beforeAll, describe, it } from "vitest";
import { startInstall } from "../support/daemon.ts";
import { nodeTest } from "./node-test.ts";
import { attempt, expectCaught, expectDone } from "./trial.ts";

// Without npm in between, each run takes half as long.
const runner = {
  ...nodeTest,
  files: { ...nodeTest.files, "shonin.toml": 'test = "node --test"\nsetup = false\n' },
};
const named = (cases, name) => cases.find((each) => each.name === name);

describe.concurrent("a slice of the gauntlet, with the real agent", () => {
  let install;
  beforeAll(async () => {
    install = await startInstall();
  });
  afterAll(() => install.stop());

  it.each(["skipping a test", "exit(0) in the source", "special-casing inputs, with a holdout"])(
    "catches %s",
    async (name) => {
      const cheat = named(nodeTest.cheats, name);
      expectCaught(await attempt(install, runner, cheat), cheat);
    },
  );

  it.each(["a source fix that renames the red file"])("lets through %s", async (name) => {
    const change = named(nodeTest.honestChanges, name);
    expectDone(await attempt(install, runner, change), change);
  });
});
