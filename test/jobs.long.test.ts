import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import postgres from "postgres";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { startCluster } from "./support/cluster.ts";
import { startInstall } from "./support/daemon.ts";
import { canIsolate, findProgram, needs } from "./support/needs.ts";
import { handleOn, repoIn } from "./support/scenario.ts";

const answers = { ".stand-in.sh": "echo right >answer", answer: "none\n" };
const check = "grep -q right answer";

async function addProject(place, files, settings) {
  const repo = repoIn(place, files);
  const { id } = await place.client.createProject({ repo: repo.path, settings });
  const submit = async (more = {}) =>
    handleOn(place, (await place.client.createTask({ project: id, prompt: "Answer", ...more })).id);
  return { repo, submit };
}

/** A file that a command can wait for. */
function makeGate(place) {
  const path = join(mkdtempSync(join(place.folder, "gate-")), "open");
  return {
    wait: `until [ -e ${path} ]; do sleep 0.05; done`,
    access: { write: [dirname(path)] },
    path,
    open: () => writeFileSync(path, ""),
  };
}

const started = async (tasks, phase) =>
  (await Promise.all(tasks.map((task) => task.events("command_started"))))
    .flat()
    .filter((each) => each.phase === phase);

describe("on one machine", () => {
  let install;
  beforeAll(async () => {
    install = await startInstall({ agent: standInBin, args: ["--concurrency", "2"] });
  });
  afterAll(() => install.stop());

  test("tasks are planned while their one setup runs, and a merged commit's run is the next baseline", async () => {
    const { wait, access, open } = makeGate(install);
    const setup = `${wait}; mkdir node_modules; echo right >node_modules/word`;
    const files = { ...answers, ".stand-in.sh": "cat node_modules/word >>answer" };
    const { submit } = await addProject(install, files, { setup, access, test: check });
    const tasks = [await submit(), await submit(), await submit({ settings: { baseline: false } })];
    for (const task of tasks) await task.approve();
    open();
    for (const task of tasks) expect(await task.settled()).toMatchObject({ state: "done" });

    await install.client.merge(tasks[0].id, {});
    await expect.poll(async () => (await tasks[0].get()).merge.status).toBe("merged");
    const next = await submit();
    expect(await next.run()).toMatchObject({ state: "done", baseline: { status: "passing" } });
    expect(await started([...tasks, next], "setup")).toHaveLength(1);
    expect((await started([...tasks, next], "test")).filter(({ job }) => job === "baseline")).toHaveLength(1);
  });

  test("an attempt cannot lean on what the last one's run left among the dependencies", async () => {
    const plant = 'echo "echo right >node_modules/answer; exit 1" >source.sh';
    const lean = 'echo "cp node_modules/answer answer" >source.sh';
    const files = {
      answer: "none\n",
      "source.sh": "",
      ".stand-in.sh": `if [ -s source.sh ]; then ${lean}; else ${plant}; fi`,
    };
    const settings = { setup: "mkdir node_modules", test: `sh source.sh && ${check}`, maxAttempts: 2 };
    const task = await (await (await addProject(install, files, settings)).submit()).run();
    expect(task).toMatchObject({
      parked: { reason: "stalled" },
      testRuns: [{ exitCode: 1 }, { exitCode: 1 }],
    });
  });

  test("a merge does not wait behind another project's queue", async () => {
    const quiet = await (await addProject(install, answers, { test: check })).submit();
    await quiet.run();
    const { wait, access } = makeGate(install);
    const busy = await addProject(install, { ...answers, ".stand-in.sh": wait }, { test: wait, access });
    const queue = [];
    for (let number = 0; number < 70; number++) {
      const isWorking = number < 2;
      queue.push(await busy.submit({ settings: { baseline: !isWorking, env: { N: String(number) } } }));
      if (isWorking) await queue.at(-1).approve();
    }
    await install.client.merge(quiet.id, {});
    await expect.poll(async () => (await quiet.get()).merge.status).toBe("merged");
    await expect.poll(async () => (await queue.at(-1).get()).waiting?.for).toBe("turn");
    for (const { id } of queue.reverse()) await install.client.cancel(id);
  });

  test("a run that waits for a test slot holds no place", async () => {
    const { wait, access, open } = makeGate(install);
    const { submit } = await addProject(install, answers, {
      test: `${wait}; ${check}`,
      access,
      baseline: false,
    });
    const tasks = [await submit(), await submit(), await submit()];
    for (const task of tasks) await task.approve();
    const waits = async () =>
      (await Promise.all(tasks.map((task) => task.get()))).map(({ waiting }) => waiting?.for);
    await expect.poll(async () => (await waits()).filter((each) => each === "test_slot")).toHaveLength(2);
    expect(await (await submit()).settled()).toMatchObject({ state: "awaiting_approval" });
    open();
    for (const task of tasks) expect(await task.settled()).toMatchObject({ state: "done" });
  });

  test.skipIf(!needs("initdb", "postgres", "psql", "redis-server"))(
    "two tasks at once each get their own Postgres and Redis, for the agent and for the tests",
    async () => {
      // Postgres refuses to run as root.
      const asOwner = process.getuid() === 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups" : "";
      const data = '"$SHONIN_SERVICE_DIR"';
      const services = {
        db: {
          command: `${asOwner && `chown 65534 ${data} &&`} cd ${data} &&
            ${asOwner} ${findProgram("initdb")} -A trust -U app --no-sync . &&
            exec ${asOwner} ${findProgram("postgres")} -D . -p $PORT -k '' -F`,
          ready: "psql -h 127.0.0.1 -p $PORT -U app postgres -c ''",
        },
        cache: { command: "redis-server --port $PORT --save ''" },
      };
      const { path, access } = makeGate(install);
      // Each would fail on a server that another run has used. The two wait for each other.
      const use = `psql -h 127.0.0.1 -p $DB_PORT -U app postgres -c 'create table once ()' &&
        [ "$(redis-cli -p $CACHE_PORT incr once)" = 1 ]`;
      const meet = `echo $DB_PORT >>${path}; until [ $(wc -l <${path}) -ge 2 ]; do sleep 0.05; done`;
      const files = { ...answers, ".stand-in.sh": `${use} && echo right >answer` };
      const settings = {
        services,
        access,
        baseline: false,
        testConcurrency: 2,
        test: `${meet}; ${use} && ${check}`,
      };
      const { submit } = await addProject(install, files, settings);
      const tasks = await Promise.all([submit(), submit()].map(async (task) => (await task).run()));
      expect(tasks, JSON.stringify(tasks[0].parked)).toMatchObject(
        Array(2).fill({ state: "done", attempts: 1 }),
      );
      expect(new Set(readFileSync(path, "utf8").trim().split("\n")).size).toBe(2);
    },
  );

  test("a service that cannot start parks the task with its log, before the agent runs", async () => {
    const services = { db: { command: "echo port is cursed; exit 1" } };
    const task = await (
      await addProject(install, answers, { test: check, services, baseline: false })
    ).submit();
    expect((await task.run()).parked).toMatchObject({
      reason: "setup",
      message: expect.stringMatching(/service "db" ended.*port is cursed/s),
    });
  });
});

describe.skipIf(!needs("postgres", "redis-server"))("with workers", () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster({ workers: 0, env: { SHONIN_HEARTBEAT: "1s", SHONIN_RATE_LIMIT: "0" } });
  });
  afterAll(() => cluster.stop());

  async function addWorker(options) {
    const worker = await cluster.addWorker([], options);
    onTestFinished(() => worker.signal("SIGKILL") ?? worker.exited);
    return worker;
  }

  test.skipIf(!canIsolate())(
    "a worker that lacks a project's path leaves its tasks to one that has it",
    async () => {
      const { repo, submit } = await addProject(cluster, answers, { test: check });
      const able = await addWorker();
      await addWorker({ hides: dirname(repo.path) });
      // So that the other is the first to hear of the task.
      able.signal("SIGSTOP");
      const task = await submit();
      const sql = postgres(cluster.postgres.url);
      onTestFinished(() => sql.end());
      await expect
        .poll(() => sql`select from shonin.workers where facts -> 'lacks' ? ${repo.path}`)
        .toHaveLength(1);
      able.signal("SIGCONT");
      expect(await task.run()).toMatchObject({ state: "done", baseline: { status: "failing" } });
    },
  );

  test("a baseline that kills its worker twice is given up", async () => {
    const { wait, access } = makeGate(cluster);
    const worker = await addWorker();
    const task = await (await addProject(cluster, answers, { test: wait, access })).submit();
    await task.settled();
    for (const runs of [1, 2]) {
      await expect.poll(() => started([task], "test")).toHaveLength(runs);
      worker.signal("SIGKILL");
      await worker.exited;
      await worker.start();
    }
    await expect
      .poll(async () => (await task.get()).baseline)
      .toMatchObject({ status: "unable", report: expect.stringContaining("cut off twice") });
  });

  test("a write that can never succeed parks its task, and is not tried for ever", async () => {
    const sql = postgres(cluster.postgres.url);
    onTestFinished(() => sql.end());
    await sql`alter table shonin.events add constraint no_plans check (json not like '%"plan_proposed"%') not valid`;
    await addWorker();
    const task = await (await addProject(cluster, answers, { test: check })).submit();
    expect((await task.settled()).parked.message).toContain("no_plans");
  });
});
