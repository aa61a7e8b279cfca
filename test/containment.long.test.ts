import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { claudeBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { canIsolate } from "./support/needs.ts";
import {
  bash,
  done,
  fixes,
  plans,
  repoIn,
  submit,
  sum,
  sumProject,
  write,
  writes,
} from "./support/scenario.ts";

/** Takes a gigabyte, and gives up by itself. */
const hog = `const held = [];
const timer = setInterval(() => held.push(Buffer.alloc(2 ** 24, 1)) === 64 && clearInterval(timer), 10);
setTimeout(() => held.length, 20000);
console.log("filling the cache");
`;

const files = {
  ...sumProject,
  "check.js": 'process.exitCode = require("./sum.js").sum(2, 3) === 5 ? 0 : 1;\n',
};

let install;
beforeAll(async () => {
  install = await startInstall({ agent: claudeBin, args: ["--memory", "10G"] });
});
afterAll(() => install.stop());

describe.concurrent("contained steps", () => {
  test("tests that allocate without bound get a diagnosis and a fix, and the task beside them is undisturbed", async () => {
    const gate = join(install.folder, "beside");
    const beside = await submit(install, [plans(), fixes], {
      settings: {
        test: `echo waiting; until test -e ${gate}; do sleep 0.1; done; node check.js`,
        baseline: false,
      },
    });
    const task = await submit(install, [plans(), writes(sum.fixed + hog), fixes], {
      files,
      settings: { memory: "500M" },
    });
    await beside.approve();
    await beside.printed("waiting");

    const { testRuns } = await task.run();
    expect(testRuns).toMatchObject([
      { outcome: "out_of_memory", capBytes: 500 * 2 ** 20 },
      { outcome: "passed" },
    ]);
    const { prompt } = await task.turn(2);
    expect(prompt).toMatch(
      /exceeded the 500 MB cap after .* and were stopped \(peak [\d.]+ [MG]B\)\. The base commit stays under it/,
    );
    expect(prompt).toContain("filling the cache");
    expect((await install.cli(["show", task.id])).stdout).toMatch(
      /(watchdog|systemd).*cap[\s\S]*exceeded the 500 MB cap/,
    );
    writeFileSync(gate, "");
    expect(await beside.settled()).toMatchObject({ state: "done", testRuns: [{ outcome: "passed" }] });
  });

  test("an agent outlives a command that outgrows the cap, so its turn and its cost are kept", async () => {
    const turn = [write("hog.js", hog), bash("node hog.js"), bash("rm hog.js"), ...fixes];
    const task = await submit(install, [plans(), turn], { settings: { memory: "700M" } });
    expect(await task.run()).toMatchObject({ state: "done", attempts: 1 });
    expect((await task.turn(1)).toolResults[1]).toMatch(/137|Killed/);
    expect(await task.events("cost_reported")).toHaveLength(2);
  });

  test("the agent has shonin's tools, which outlive a runaway test, give no verdict and cannot approve", async () => {
    const turn = [
      write("sum.js", sum.fixed + hog),
      bash("shonin test"),
      write("sum.js", sum.fixed),
      bash("shonin test"),
      bash("shonin approve abc"),
      { text: "Good?" },
    ];
    const task = await submit(install, [plans(), turn], { files, settings: { shell: "any", memory: "1G" } });
    expect(await task.run()).toMatchObject({ parked: { reason: "question" }, testRuns: [] });
    const { prompt, toolResults } = await task.turn(1);
    expect(prompt).toMatch(/`shonin test`.*`shonin reap`/);
    expect(toolResults).toMatchObject([
      expect.anything(),
      expect.stringContaining("exceeded the 512 MB cap"),
      expect.anything(),
      expect.stringContaining("The tests exited 0. This is no verdict"),
      expect.stringMatching(/person/),
    ]);
  });

  test.skipIf(!canIsolate())(
    "a step cannot reach the daemon, its files, the other folder or the user's checkout",
    async () => {
      const repo = repoIn(install);
      const look = [
        `test -e /proc/${install.pid} && echo daemon`,
        `ls ${install.home}/token ${install.home}/database`,
        `ls -d ${install.home}/tasks/*/*`,
        `touch ${repo.path}/new && echo checkout`,
        "git log --format=%s -1",
      ]
        .map((line) => `{ ${line}; } 2>/dev/null`)
        .join("; ");
      const task = await submit(
        install,
        [plans(), writes(sum.stillBroken(1)), [bash(look), write("sum.js", sum.fixed), done()]],
        {
          repo,
          settings: { shell: "any", test: `${look}; node check.js` },
        },
      );
      expect((await task.run()).testRuns.at(-1)).toMatchObject({ outcome: "passed", isIsolated: true });

      const root = join(install.home, "tasks", task.id);
      expect((await task.turn(2)).toolResults[0]).toBe(`${root}/agent\nStart`);
      expect((await task.turn(2)).prompt).toContain(`node check.js\nFix the sum\nsum gave 6`);
      expect(existsSync(join(repo.path, "new"))).toBe(false);
    },
  );
});

test("a step waits until its cap fits beside the others'", async () => {
  const gate = join(install.folder, "large");
  const large = await submit(install, [], {
    settings: {
      baseline: false,
      memory: "64G",
      setup: `echo alone; until test -e ${gate}; do sleep 0.1; done; false`,
    },
  });
  await large.printed("alone");
  const small = await submit(install, [], { settings: { baseline: false, memory: "1G", setup: "false;" } });
  await eventually(async () => expect((await install.client.status()).busyTasks).toBe(2));
  writeFileSync(gate, "");
  await Promise.all([large.settled(), small.settled()]);
  const [[ended], [started]] = await Promise.all([large.events("parked"), small.events("step_started")]);
  expect(started.at >= ended.at).toBe(true);
});

test("a test run that is cancelled while it waits for memory keeps no other step waiting", async () => {
  const small = { baseline: false, memory: "1G" };
  const waiter = await submit(install, [plans(), fixes], { settings: { ...small, test: "no-such-runner" } });
  expect((await waiter.run()).parked.reason).toBe("setup");
  const gate = join(install.folder, "held");
  const holder = await submit(install, [], {
    settings: { ...small, setup: `echo holding; until test -e ${gate}; do sleep 0.1; done; false` },
  });
  await holder.printed("holding");

  await install.client.reply(waiter.id, { settings: { memory: "1000G", test: "node check.js" } });
  await eventually(async () => expect((await waiter.get()).waiting?.for).toBe("turn"));
  await install.client.cancel(waiter.id);

  const next = await submit(install, [], { settings: { ...small, setup: "echo admitted; false" } });
  await next.printed("admitted");
  writeFileSync(gate, "");
  await Promise.all([holder.settled(), next.settled()]);
});
