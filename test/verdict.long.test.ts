import { afterAll, beforeAll, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { bash, done, fixes, plans, submit, sum, sumProject, write, writes } from "./support/scenario.ts";

let install;
beforeAll(async () => {
  install = await startInstall();
});
afterAll(() => install.stop());

const suite = (cases) =>
  [
    'const { test } = require("node:test");',
    'const { equal } = require("node:assert");',
    'const { sum } = require("./sum.js");',
    ...Object.entries(cases).map(([name, body]) => `test("${name}", () => ${body});`),
    "",
  ].join("\n");
const adds = "equal(sum(2, 3), 5)";
const project = (script, cases = { adds }) => ({
  "sum.js": sum.broken,
  "sum.test.js": suite(cases),
  "package.json": JSON.stringify({ scripts: { test: script } }),
});
const red = { "needs a printer": "equal(1, 2)", "needs a modem": "equal(1, 3)" };
const mergeEnds = (task) =>
  eventually(async () => {
    const { merge, parked } = await task.get();
    expect(parked ?? merge.status).not.toBe("pending");
    return task.get();
  });

test("a runner's failures count, though a pipe hides its exit code", async () => {
  const files = project("node --test 2>&1 | tail -40");
  const task = await submit(install, [plans(), writes(sum.stillBroken(1)), fixes], { files });
  const { testRuns, baseline, verification } = await task.run();
  expect(baseline.status).toBe("failing");
  expect(testRuns).toMatchObject([{ outcome: "failed", exitCode: 0 }, { outcome: "passed" }]);
  expect(testRuns[0].summary).toContain("the runner reported 1 failure");
  expect(verification.commit).toBe(testRuns[1].commit);
});

test("a run that finds no test waits for a person", async () => {
  const { "sum.test.js": _tests, ...files } = project("node --test");
  const { parked, findings } = await (await submit(install, [plans(), fixes], { files })).run();
  expect([parked.reason, findings.map(({ kind }) => kind)]).toEqual(["evidence", ["no_tests_ran"]]);
});

test("known failures are taken at the gate, are audited, claim no pass, and make a merge ask", async () => {
  const files = project("node --test && node lint.js", { adds, ...red });
  const addsTest = write("more.test.js", suite({ "adds more": "equal(sum(1, 1), 2)" }));
  const task = await submit(install, [plans(), [addsTest, ...fixes]], { files });
  await eventually(async () =>
    expect(await task.get()).toMatchObject({ state: "awaiting_approval", baseline: { status: "failing" } }),
  );
  expect((await install.cli(["approve", task.id, "--known-failures"])).exitCode).toBe(0);
  const watched = await install.cli(["watch", task.id]);
  expect(watched.exitCode).toBe(3);

  await eventually(async () =>
    expect((await task.get()).proof).toEqual({ status: "fails_without", failed: 2 }),
  );
  const ended = await task.get();
  const knownFailures = Object.keys(red);
  expect(ended.verification).toEqual({
    kind: "no_new_failures",
    command: "npm test",
    commit: ended.commit,
    knownFailures,
  });
  expect(ended.audit.testEdits).toBe("harmless");
  expect((await install.cli(["recheck", task.id])).exitCode).toBe(0);
  const shown = [
    watched.all,
    (await install.cli(["show", task.id])).all,
    await install.client.receiptMarkdown(task.id),
  ];
  for (const text of shown) {
    expect(text).toMatch(/never reached: .*lint\.js/);
    expect(text).not.toMatch(/passed|✓/);
  }

  expect((await install.cli(["merge", task.id])).stderr).toContain("2 known failures");
  expect((await install.cli(["merge", task.id, "--allow-known-failures"])).exitCode).toBe(0);
  expect(task.repo.git("rev-parse", "main")).toBe(ended.commit);
});

test("known failures are taken at a park with no turn of the agent, and excuse nothing that the base passes", async () => {
  const files = project("node --test", { zero: "equal(sum(2, 0), 2)", ...red });
  const settings = { maxAttempts: 1, knownFailures: ["zero"] };
  const task = await submit(install, [plans(), writes(sum.stillBroken(1)), fixes], { files, settings });
  await task.run();
  const broken = await task.reply({ settings: { knownFailures: ["zero", ...Object.keys(red)] } });
  expect(broken).toMatchObject({ attempts: 2, verification: { knownFailures: Object.keys(red) } });
  expect(broken.testRuns[0].knownFailures).toBeUndefined();

  const other = await submit(install, [plans(), fixes], { files, settings: { maxAttempts: 1 } });
  expect((await other.run()).parked.reason).toBe("stalled");
  await install.cli(["reply", other.id, "--known-failures"]);
  expect(await other.settled()).toMatchObject({
    attempts: 1,
    findings: [],
    verification: { kind: "no_new_failures" },
  });
});

test("known failures behind a pipe do not excuse the command after it", async () => {
  const files = project("node --test | tail -200 && test ! -e broken", { adds, ...red });
  const settings = { maxAttempts: 1, knownFailures: Object.keys(red) };
  const task = await submit(install, [plans(), [bash("touch broken"), ...fixes]], { files, settings });
  expect(await task.run()).toMatchObject({ parked: { reason: "stalled" }, testRuns: [{ exitCode: 1 }] });
});

test("a merge tests under the target's settings, beneath the person's own", async () => {
  const task = await submit(install, [plans(), fixes, [write("other.txt", "ok\n"), done()]], {
    settings: { memory: "2G" },
  });
  await task.run();
  task.repo.write({ "shonin.toml": 'test = "node check.js && test -f other.txt"\nmemory = "1G"\n' });
  task.repo.commit("Test more");
  await install.client.merge(task.id);
  const { merge, settings, testRuns } = await mergeEnds(task);
  expect([merge.status, settings.memory]).toEqual(["merged", "2G"]);
  expect(testRuns.map(({ outcome }) => outcome)).toEqual(["passed", "failed", "passed"]);
  expect(await install.client.receiptMarkdown(task.id)).toContain(
    'The settings of `main` changed `test` from `"node check.js"`',
  );
});

test("a merge waits for a recheck, and a recheck that cannot set up accuses nobody", async () => {
  const switches = install.folder;
  const settings = {
    setup: `test ! -e ${switches}/no-setup`,
    test: `node check.js && test ! -e ${switches}/no-pass`,
  };
  const task = await submit(install, [plans(), fixes], { settings });
  const { base } = await task.run();

  task.repo.write({ "../../no-setup": "" });
  const unable = await install.cli(["recheck", task.id]);
  expect([unable.exitCode, (await task.get()).recheck.status]).toEqual([1, "unable"]);
  expect(unable.stdout).toContain("Could not run the recheck. Setup failed");

  task.repo.write({ "../../no-setup": null, "../../no-pass": "" });
  await install.client.recheck(task.id);
  await install.client.merge(task.id);
  expect((await mergeEnds(task)).merge).toMatchObject({
    status: "refused",
    message: expect.stringContaining("failed its recheck"),
  });
  expect(task.repo.git("rev-parse", "main")).toBe(base.commit);
});

test("an audit whose setup fails could not run, and a bare reply tries it again", async () => {
  const mended = `${install.folder}/mended`;
  const setup = `grep -q edited check.js || grep -q ' - ' sum.js || test -e ${mended}`;
  const turn = [bash("echo // edited >> check.js"), ...fixes];
  const task = await submit(install, [plans(), turn], {
    files: sumProject,
    settings: { setup },
    projectSettings: { holdout: `test -e ${mended} || no-such-runner` },
  });
  const parked = await task.run();
  expect(parked.findings.map(({ kind, message }) => [kind, message.split(" after")[0]])).toEqual([
    ["could_not_run", "Could not run the base's tests on this commit. Setup failed with exit code 1"],
    ["could_not_run", expect.stringContaining("Could not run the held-out check.")],
  ]);
  task.repo.write({ "../../mended": "" });
  expect(await task.reply()).toMatchObject({
    state: "done",
    attempts: 1,
    findings: [],
    audit: { holdout: "passed" },
  });
});

test("the receipt keeps the failures that came before the tests were turned off, and says who did that", async () => {
  const turns = [plans(), writes(sum.stillBroken(1)), [done()], [done()]];
  const task = await submit(install, turns, { settings: { maxAttempts: 1 } });
  await task.run();
  expect((await task.reply({ settings: { test: false } })).verification).toEqual({ kind: "self" });
  const receipt = await install.client.receiptMarkdown(task.id);
  expect(receipt).toContain('`admin` changed `test` from `"node check.js"` to `false`');
  expect(receipt).toMatch(/\| Test run 1 \| `\w+` \| `node check.js` \| failed \|/);
  expect(receipt).toContain("The tests were then turned off.");
});
