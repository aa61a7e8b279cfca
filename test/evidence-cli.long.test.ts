import { rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { receiptSchema } from "@shonin/core/api/receipt";
import { afterAll, expect, test } from "vitest";
import { shoninBin, startInstall } from "./support/daemon.ts";
import { needs } from "./support/needs.ts";
import { bash, done, plans, repoIn, submit, sum } from "./support/scenario.ts";
import { openTerminal } from "./support/terminal.ts";

const install = await startInstall();
afterAll(() => install.stop());

const files = {
  "sum.js": sum.broken,
  "sum.test.js": `const { test } = require("node:test");
const { equal } = require("node:assert");
test("adds <b>two</b> @numbers", () => equal(require("./sum.js").sum(2, 3), 5));
`,
};
const loosens = (note) => [bash(`sed -i 's|, 5));.*|, -1));|; s|));.*|)); // ${note}|' sum.test.js`), done()];

test("a finding is shown, accepted, and stays beside the verdict and in the receipt", async () => {
  const broken = join(install.folder, "broken");
  const settings = { test: `test ! -e ${broken} && node --test` };
  const task = await submit(install, [plans(), loosens("one")], { files, settings });
  const { commit } = await task.run();
  const cli = (name, ...rest) => install.cli([name, task.id, ...rest]);

  const parked = await cli("watch");
  expect(parked.exitCode).toBe(4);
  expect(parked.stdout).toMatch(/tests_weakened.*adds <b>two.*sum\.test\.js.*│ -test.*│ \+test/s);
  expect(parked.stderr).toContain(`shonin accept ${task.id} --commit ${commit.slice(0, 7)}`);
  expect((await cli("receipt")).stdout).toMatch(/unverified.*Not accepted/s);

  const inStep = await install.cli(["accept", task.id], { env: { SHONIN_TASK: task.id } });
  expect([inStep.exitCode, inStep.stderr]).toEqual([2, expect.stringContaining("A task cannot accept")]);
  expect((await cli("accept", "--commit", "zzzz")).exitCode).toBe(1);
  expect((await cli("accept")).all).toMatch(/Existing tests were changed.*Accepted \w{7}/s);

  const watched = await cli("watch");
  expect(watched.exitCode).toBe(0);
  for (const { stdout } of [watched, await cli("show"), await cli("logs")]) {
    expect(stdout).toMatch(/Verified by the server.*\(tests_weakened\); \S+ accepted that/s);
  }
  expect((await install.cli(["list"])).stdout).toContain("verified, 1 finding accepted");

  const receipt = JSON.parse((await cli("receipt", "--json")).stdout);
  expect(receiptSchema.parse(receipt)).toEqual(receipt);
  expect(receipt).toMatchObject({
    commit,
    verification: { kind: "server" },
    baseline: { status: "failing" },
  });
  const markdown = (await cli("receipt")).stdout;
  expect(markdown).toMatch(/1 finding accepted.*Accepted by.*- `adds <b>two<\/b> @numbers`.*\| Baseline/s);
  expect(markdown).not.toContain(install.folder);

  expect((await cli("recheck")).exitCode).toBe(0);
  writeFileSync(broken, "");
  expect(await cli("recheck")).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining("recheck failed"),
  });
  expect((await cli("watch")).exitCode).toBe(3);
  rmSync(broken);
}, 90_000);

test("a project's settings are set, shown and unset, and its holdout is never printed", async () => {
  const cwd = repoIn(install, files).path;
  const project = (args, input = "") => install.cli(["project", ...args], { cwd, input });
  const flags = ["--holdout", "-", "--protect", "a/**", "--protect", "b/**", "--no-baseline"];
  const set = await project(["set", ...flags, "--report", "junit.xml"], "node secret-check.js\n");
  expect(set.stdout).toMatch(/holdout +\(hidden\)/);
  expect(set.all + (await project(["list", "--json"])).all).not.toContain("secret-check");
  await project(["unset", "holdout", "report"]);
  const { settings } = JSON.parse((await project(["show", "--json"])).stdout);
  expect(settings).toEqual({ protect: ["a/**", "b/**"], baseline: false });
});

test.skipIf(!needs("tmux"))(
  "the gate shows a late baseline, and one key accepts",
  async () => {
    const go = join(install.folder, "go");
    const settings = { test: `until test -e ${go}; do sleep 0.1; done; node --test` };
    const task = await submit(install, [plans(), loosens("one"), loosens("two")], { files, settings });
    const command = [process.execPath, shoninBin, "watch", task.id];
    const terminal = openTerminal(command, { cwd: install.folder, env: install.env });
    await terminal.shows(/still running on the base commit.*Approve this plan\?/s);
    writeFileSync(go, "");
    await terminal.shows(/already fail on the base commit.*✗ adds.*Approve this plan\?/s);
    terminal.type("a");
    await terminal.shows("(one key)");
    expect(terminal.screen().match(/already fail on the base commit/g)).toHaveLength(1);
    terminal.press("v");
    await terminal.shows(/diff --git.*\(one key\)/s);
    await install.client.attach(task.id, hostname());
    terminal.press("a");
    await terminal.shows(/(Reply first|meanwhile).*\(one key\)/s);
    expect(terminal.screen()).not.toContain("Someone else decided");
    terminal.press("s");
    await terminal.shows("What should change?");
    terminal.type("say why");
    await terminal.shows(/\/\/ two.*\(one key\)/s);
    terminal.press("a");
    await terminal.shows(/Verified by the server.*accepted that.*\[exit 0\]/s);
  },
  90_000,
);
