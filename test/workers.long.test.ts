import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { startCluster } from "./support/cluster.ts";
import { needs } from "./support/needs.ts";
import { handleOn, repoIn } from "./support/scenario.ts";

// Each turn adds a line, and the tests want $LINES of them. The last turn waits for its gate to open.
const files = {
  ".stand-in.sh": `cat > "$GATE.prompt"; echo line >> work.txt
if [ "$(wc -l < work.txt)" -ge "$LINES" ]; then echo waiting; while [ ! -e "$GATE" ]; do sleep 0.05; done; fi\n`,
  "shonin.toml": `test = 'echo "not enough lines"; [ "$(wc -l < work.txt)" -ge "$LINES" ]'\nbaseline = false\nmemory = "300M"\n`,
};

describe.skipIf(!needs("postgres", "redis-server"))("workers", () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster({
      servers: 2,
      workers: 0,
      env: { SHONIN_HEARTBEAT: "1s", SHONIN_RATE_LIMIT: "0" },
    });
  });
  afterEach(async () => {
    for (const worker of cluster.workers) worker.signal("SIGINT");
    await Promise.all(cluster.workers.map((worker) => worker.exited));
  });
  afterAll(() => cluster.stop());

  const addProject = async (settings) =>
    (await cluster.client.createProject({ repo: `file://${repoIn(cluster, files).path}`, settings })).id;

  async function add(project, lines = 1) {
    const gate = join(mkdtempSync(join(cluster.folder, "gate-")), "open");
    const settings = { env: { GATE: gate, LINES: String(lines) }, access: { write: [dirname(gate)] } };
    const task = handleOn(
      cluster,
      (await cluster.client.createTask({ project, prompt: "Add lines", settings })).id,
    );
    const said = async () => (await task.events("agent_text")).map(({ text }) => text);
    return {
      ...task,
      open: () => writeFileSync(gate, ""),
      lastPrompt: () => readFileSync(`${gate}.prompt`, "utf8"),
      untilWaiting: () => expect.poll(said, { interval: 100 }).toContain("waiting"),
    };
  }

  test("a dead worker's task goes on elsewhere, from the plan, the diff and the last failure", async () => {
    const first = await cluster.addWorker();
    const task = await add(await addProject(), 2);
    await task.approve();
    await task.untilWaiting();
    const second = await cluster.addWorker();
    const listed = (await cluster.client.listWorkers()).items.find(({ id }) => id === first.id);
    expect(listed).toMatchObject({ state: "working", steps: [{ task: task.id, step: "implement" }] });

    first.signal("SIGKILL");
    await first.exited;
    rmSync(first.home, { recursive: true, force: true, maxRetries: 10 });
    task.open();
    expect(await task.settled()).toMatchObject({ state: "done", attempts: 2 });
    expect(task.lastPrompt()).toMatch(/<approved_plan>.*\+line.*not enough lines/s);
    expect((await task.events("step_started")).map(({ worker }) => worker)).toEqual([
      ...Array(4).fill(first.id),
      ...Array(3).fill(second.id),
    ]);
  });

  test("the first TERM lets a step finish, and a second queues it again", async () => {
    const project = await addProject();
    const stateOf = async (worker) =>
      (await cluster.client.listWorkers()).items.find(({ id }) => id === worker.id).state;
    const tasks = [];
    for (const isPatient of [true, false]) {
      const worker = await cluster.addWorker();
      const task = await add(project);
      await task.approve();
      await task.untilWaiting();
      worker.signal("SIGTERM");
      await expect.poll(() => stateOf(worker), { interval: 100 }).toBe("draining");
      if (isPatient) task.open();
      else worker.signal("SIGTERM");
      expect(await worker.exited).toEqual([0, null]);
      expect(await stateOf(worker)).toBe("stopped");
      expect(await task.events(isPatient ? "implemented" : "step_released")).toHaveLength(1);
      task.open();
      tasks.push(task);
    }
    await cluster.addWorker();
    for (const task of tasks) expect(await task.settled()).toMatchObject({ state: "done", attempts: 1 });
  });

  const timesOf = async (tasks, type) =>
    (await Promise.all(tasks.map((task) => task.settled().then(() => task.events(type)))))
      .flat()
      .map(({ at }) => at)
      .sort();

  test("a busy project does not starve another", async () => {
    const [busy, quiet] = [await addProject(), await addProject()];
    const many = [];
    for (let count = 0; count < 4; count++) many.push(await add(busy));
    const late = await add(quiet);
    await cluster.addWorker(["--concurrency", "1"]);
    const [turn] = await timesOf([late], "step_started");
    expect((await timesOf(many, "step_started")).filter((at) => at < turn)).toHaveLength(1);
  });

  const limits = {
    "a project": async () => ({ concurrency: 1 }),
    "an account": async () => {
      const variables = { ANTHROPIC_API_KEY: "made-up-key" };
      return {
        account: (await cluster.client.createAccount({ label: "narrow", variables, concurrency: 1 })).id,
      };
    },
  };

  test.each(Object.keys(limits))("the limit of %s holds across workers", async (name) => {
    const project = await addProject(await limits[name]());
    const tasks = [await add(project), await add(project), await add(project)];
    await Promise.all([cluster.addWorker(), cluster.addWorker()]);
    const [starts, ends] = [await timesOf(tasks, "step_started"), await timesOf(tasks, "plan_proposed")];
    expect([starts[1] >= ends[0], starts[2] >= ends[1]]).toEqual([true, true]);
    expect((await tasks[0].get()).settings).not.toHaveProperty("concurrency");
  });

  test("a token that one server revokes loses its stream on another", async () => {
    const { id, token } = await cluster.client.createToken({ name: "leaver", role: "viewer" });
    const headers = { authorization: `Bearer ${token}`, accept: "text/event-stream" };
    const stream = await fetch(`${cluster.servers[1].url}/v1/events`, { headers });
    expect(stream.status).toBe(200);
    await Promise.all([expect(stream.text()).rejects.toThrow(), cluster.client.revokeToken(id)]);
  });
});
