import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { done, fixes, hang, plans, processesWith, submit, sum, write } from "./support/scenario.ts";
import { configurations } from "./support/services.ts";

/** One task held in each state. The steps that run take all three of the worker's places, so the last stays queued. */
async function taskInEachState(install) {
  const marker = randomUUID();
  const gate = join(install.folder, marker);
  const blocksOnce = `echo testing; test -e ${gate} || node -e 'setTimeout(() => {}, 120000)' ${marker}; node check.js`;
  const [awaiting_approval, needs_human, finished, implementing, verifying] = await Promise.all([
    submit(install, [plans("First draft."), plans("Second draft."), fixes]),
    submit(install, [[{ text: "Which sum?" }], plans(), fixes]),
    submit(install, [plans(), fixes]),
    submit(install, [plans(), [write("sum.js", sum.fixed), hang], [done()]]),
    submit(install, [plans(), fixes], { settings: { test: blocksOnce, baseline: false } }),
  ]);
  await Promise.all([
    awaiting_approval
      .settled()
      .then(() => install.client.revise(awaiting_approval.id, "Again"))
      .then(awaiting_approval.settled),
    needs_human.settled(),
    finished.run(),
    implementing
      .approve()
      .then(() => eventually(() => expect(implementing.requests.at(-1)).toMatchObject({ turn: 1, step: 1 }))),
    verifying.approve().then(() => verifying.printed("testing")),
  ]);
  const planning = await submit(install, [[hang], plans(), fixes]);
  await planning.turn(0);
  const queued = await submit(install, [plans(), fixes]);

  const tasks = { queued, planning, awaiting_approval, implementing, verifying, needs_human, done: finished };
  for (const [state, task] of Object.entries(tasks)) expect((await task.get()).state).toBe(state);
  const conversations = await Promise.all(
    [planning, implementing].map(async (task) => (await task.events("agent_started"))[0].conversation),
  );
  const running = () => [marker, ...conversations].flatMap(processesWith);
  expect(running().length).toBeGreaterThanOrEqual(3);
  return { tasks, running, unblock: () => writeFileSync(gate, "") };
}

const args = ["--concurrency", "3"];

describe.each(configurations)("on $name", ({ isAvailable, start }) => {
  test.skipIf(!isAvailable)(
    "kill -9 with a task in each state loses nothing and leaves nothing",
    { timeout: 180_000 },
    async ({ onTestFinished }) => {
      const services = await start();
      const install = await startInstall({
        args,
        env: { SHONIN_DATABASE_URL: services.databaseUrl, SHONIN_REDIS_URL: services.redisUrl },
      });
      onTestFinished(() => install.stop().then(services.stop));
      const { tasks, running, unblock } = await taskInEachState(install);
      const seen = (async () => {
        const frames = [];
        for await (const frame of install.client.followTask(tasks.implementing.id)) frames.push(frame);
        return frames;
      })();
      const before = running();
      const delivered = await tasks.done.get();

      await install.kill("SIGKILL");
      unblock();
      await install.start();
      expect(running().filter((pid) => before.includes(pid))).toEqual([]);
      expect(await tasks.done.get()).toEqual(delivered);
      expect(await tasks.awaiting_approval.get()).toMatchObject({
        state: "awaiting_approval",
        plan: { revision: 2 },
      });
      expect((await tasks.needs_human.get()).parked.message).toBe("Which sum?");
      for (const task of [tasks.queued, tasks.planning])
        expect((await task.settled()).state).toBe("awaiting_approval");
      for (const task of [tasks.implementing, tasks.verifying]) {
        expect(await task.settled()).toMatchObject({
          state: "done",
          attempts: 1,
          testRuns: [{ outcome: "passed" }],
        });
      }
      expect((await seen).slice(0, -1)).toEqual(await tasks.implementing.events());
    },
  );
});

describe("on one daemon", () => {
  let install;
  beforeAll(async () => {
    install = await startInstall({ args });
  });
  afterAll(() => install.stop());

  test("a cancel in each state ends the task and its processes, but cannot undo done", async () => {
    const {
      tasks: { done: finished, ...open },
      running,
    } = await taskInEachState(install);
    for (const task of Object.values(open))
      expect((await install.client.cancel(task.id)).state).toBe("cancelled");
    await eventually(() => expect(running()).toEqual([]));
    // Only what the stopped turn cost may follow.
    for (const task of Object.values(open))
      expect((await task.events()).findLast(({ type }) => type !== "cost_reported").type).toBe("cancelled");
    await eventually(async () =>
      expect((await install.cli(["diff", open.implementing.id])).stdout).toContain("a + b"),
    );
    expect(open.queued.requests).toEqual([]);
    expect((await install.cli(["watch", open.verifying.id])).exitCode).toBe(5);
    await expect(install.client.cancel(finished.id)).rejects.toMatchObject({ status: 409 });
  });

  test("an orderly stop costs nothing, a second crash parks, and a crash in mid-push delivers once", {
    timeout: 120_000,
  }, async () => {
    const task = await submit(install, [[hang], [hang], [hang], plans(), fixes]);
    for (const [turn, signal] of ["SIGTERM", "SIGKILL", "SIGKILL"].entries()) {
      await task.turn(turn);
      expect((await task.get()).state).toBe("planning");
      await install.kill(signal);
      await install.start();
    }
    expect((await task.settled()).parked.reason).toBe("interrupted");
    expect((await task.reply()).state).toBe("awaiting_approval");

    const hook = join(task.repo.path, ".git/hooks/post-receive");
    const gate = join(install.folder, randomUUID());
    mkdirSync(join(hook, ".."), { recursive: true });
    writeFileSync(hook, `#!/bin/sh\nfor i in $(seq 600); do test -e ${gate} && break; sleep 0.1; done\n`);
    chmodSync(hook, 0o755);
    await task.approve();
    await eventually(() => expect(task.repo.git("branch", "--list", "shonin/*")).not.toBe(""));
    await install.kill("SIGKILL");
    writeFileSync(gate, "");
    await install.start();
    const { branch, commit } = await task.settled();
    expect(task.repo.git("branch", "--list", "shonin/*", "--format=%(refname:short) %(objectname)")).toBe(
      `${branch} ${commit}`,
    );
  });
});
