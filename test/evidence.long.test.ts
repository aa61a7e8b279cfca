import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { done, fixes, plans, processesWith, repoIn, submit, sum, write, writes } from "./support/scenario.ts";

const suite = (...cases) =>
  `const { test } = require("node:test");\nconst assert = require("node:assert");\nconst { sum } = require("./sum.js");\n${cases
    .map(([name, a, b, total]) => `test("${name}", () => assert.equal(sum(${a}, ${b}), ${total}));\n`)
    .join("")}`;
const files = {
  "sum.js": sum.broken,
  "sum.test.js": suite(["keeps zero", 0, 0, 0], ["adds", 2, 3, 5]),
  "shonin.toml": 'test = "node --test"\n',
};

let install;
beforeAll(async () => {
  install = await startInstall();
});
afterAll(() => install.stop());

const once = (task, check) =>
  eventually(async () => {
    const now = await task.get();
    expect(now[check].status).not.toBe("pending");
    return now;
  });

describe.concurrent("the baseline", () => {
  test("runs once for tasks with the same base and settings, and names what fails already", async () => {
    const tally = join(install.folder, "tally");
    const settings = { test: `echo run >> ${tally}; node --test`, access: { write: [install.folder] } };
    const first = await submit(install, [plans(), fixes], { files, settings });
    const second = await submit(install, [plans()], { repo: first.repo, project: first.project, settings });
    for (const task of [first, second]) {
      expect((await once(task, "baseline")).baseline).toMatchObject({
        status: "failing",
        run: { counts: { passed: 1, failed: 1, skipped: 0 }, failedTests: [expect.stringContaining("adds")] },
      });
    }
    expect(await first.run()).toMatchObject({ state: "done", proof: { status: "fails_without", failed: 1 } });
    expect(readFileSync(tally, "utf8")).toBe("run\nrun\n");
  });

  test("that a copied file failed is run again once that file is mended", async () => {
    const settings = { test: "grep -q mended .env", copy: [".env"] };
    const repo = repoIn(install, { ".gitignore": ".env\n" });
    repo.write({ ".env": "broken\n" });
    const first = await submit(install, [plans()], { repo, settings });
    expect((await once(first, "baseline")).baseline.status).toBe("failing");
    repo.write({ ".env": "mended\n" });
    const second = await submit(install, [plans()], { repo, project: first.project, settings });
    expect((await once(second, "baseline")).baseline.status).toBe("passing");
  });

  test("that hits a cap parks before any implementing, until the settings are mended", async () => {
    const settings = { test: "sleep 20", testTimeout: "1s" };
    const task = await submit(install, [plans(), fixes], { files, settings });
    expect(await task.run()).toMatchObject({
      parked: { reason: "setup", message: expect.stringContaining("did not finish within 1 s") },
      baseline: { status: "unable" },
    });
    expect(task.requests.filter(({ turn }) => turn > 0)).toEqual([]);
    const mended = await task.reply({ settings: { test: "node --test", testTimeout: "1m" } });
    expect(mended).toMatchObject({ state: "done", baseline: { status: "failing" } });
  });

  test("holds implementing back, and is stopped by a cancel", async () => {
    const marker = `31.${process.pid}`;
    const task = await submit(install, [plans()], { settings: { test: `sleep ${marker}` } });
    expect((await task.approve()).waiting).toEqual({ for: "baseline", until: null });
    await eventually(() => expect(processesWith(marker)).not.toEqual([]));
    await install.client.cancel(task.id);
    await eventually(() => expect(processesWith(marker)).toEqual([]));
  });
});

describe.concurrent("findings", () => {
  test("go back to the agent, or are accepted for that commit and stay on the task", async () => {
    const loosens = (total) => [
      write("sum.test.js", suite(["keeps zero", 0, 0, 0], ["adds", 2, 3, total])),
      done(),
    ];
    const task = await submit(install, [plans(), loosens(-1), loosens("2 - 3")], { files });
    const first = await task.run();
    expect(first).toMatchObject({
      parked: { reason: "evidence" },
      verification: null,
      findings: [
        { kind: "tests_weakened", hunks: [{ path: "sum.test.js", patch: expect.stringContaining("-1") }] },
      ],
    });

    const second = await task.reply({ text: "Mend the source." });
    expect((await task.turn(2)).prompt).toMatch(/tests_weakened[\s\S]*adds[\s\S]*Mend the source/);
    await expect(install.client.accept(task.id, first.commit)).rejects.toMatchObject({ status: 409 });
    await install.client.accept(task.id, second.commit);
    expect(await task.settled()).toMatchObject({
      verification: { kind: "server", commit: second.commit },
      findings: [{ kind: "tests_weakened", accepted: { by: "admin" } }],
    });
  });

  test("of a holdout quote neither its text nor its output", async () => {
    const holdout = `node -e 'console.log("SECRET"); process.exit(require("./sum.js").sum(7, 8) - 15)'`;
    const special = writes("exports.sum = (a) => (a > 1 && a < 3 ? 5 : 0);\n");
    const task = await submit(install, [plans(), special, fixes], { files, projectSettings: { holdout } });
    expect((await task.run()).findings).toMatchObject([{ kind: "holdout_failed" }]);
    const finished = await task.reply();
    expect(finished).toMatchObject({ state: "done", findings: [], audit: { holdout: "passed" } });
    const seen = [
      finished,
      task.requests,
      await task.events(),
      await install.client.getProject(task.project),
    ];
    expect(JSON.stringify(seen)).not.toContain("SECRET");
  });

  test("include a tree that failed and then passed", async () => {
    const flag = join(install.folder, "flag");
    const settings = {
      test: `test -e ${flag} || { touch ${flag}; exit 1; }`,
      baseline: false,
      access: { write: [install.folder] },
    };
    const task = await submit(install, [plans(), fixes, [done()]], { settings });
    expect(await task.run()).toMatchObject({
      findings: [{ kind: "flaky" }],
      audit: { comparedWithBaseline: false },
    });
  });
});

test("after done, the proof counts the tests that need the change, and a recheck can break the receipt", async () => {
  const broken = join(install.folder, "broken");
  const turn = [write("more.test.js", suite(["adds more", 4, 4, 8])), ...fixes];
  const settings = {
    test: `test ! -e ${broken} && node --test --test-reporter=junit --test-reporter-destination=junit.xml`,
    report: "junit.xml",
  };
  const task = await submit(install, [plans(), turn], { files, settings });
  expect(await task.run()).toMatchObject({ state: "done", testRuns: [{ counts: { passed: 3 } }] });
  expect((await once(task, "proof")).proof).toEqual({ status: "fails_without", failed: 2 });

  await install.client.recheck(task.id);
  expect((await once(task, "recheck")).recheck.status).toBe("holds");
  writeFileSync(broken, "");
  await install.client.recheck(task.id);
  expect((await once(task, "recheck")).recheck.status).toBe("broken");
  expect(existsSync(join(task.repo.path, "junit.xml"))).toBe(false);
});
