import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startCluster } from "./support/cluster.ts";
import { gitIn } from "./support/repo.ts";
import { handleOn, repoIn } from "./support/scenario.ts";

const files = {
  ".stand-in.sh": 'if grep -q your_work_was_rebased; then eval "$MEND"; else eval "$WORK"; fi\n',
  // At most one of the two may exist.
  "shonin.toml": 'test = "! { [ -e left ] && [ -e right ]; }"\nbaseline = false\nmemory = "300M"\n',
  ".gitignore": "ignored\n",
  "notes.txt": "one\n",
};

let cluster;
beforeAll(async () => {
  cluster = await startCluster({ isEmbedded: true, workers: 0, serverArgs: [] });
});
afterAll(() => cluster.stop());

async function setUp({ isBare = false } = {}) {
  const { client } = cluster;
  const repo = repoIn(cluster, files);
  const bare = `${repo.path}.git`;
  if (isBare) repo.git("clone", "--bare", ".", bare);
  const { id: project } = await client.createProject({ repo: isBare ? `file://${bare}` : repo.path });

  async function start(WORK, { MEND = "true", after, ...settings } = {}) {
    const body = { project, prompt: "Change it", after, settings: { ...settings, env: { WORK, MEND } } };
    const task = handleOn(cluster, (await client.createTask(body)).id);
    async function merge(request) {
      await client.merge(task.id, request);
      const isOver = async () =>
        task.get().then(({ merge, parked }) => merge.status !== "pending" || parked !== null);
      await vi.waitUntil(isOver, { interval: 100, timeout: 120_000 });
      return task.get();
    }
    return { ...task, merge };
  }
  async function finish(...given) {
    const task = await start(...given);
    expect((await task.run()).state).toBe("done");
    return task;
  }
  const git = (...args) => gitIn(isBare ? bare : repo.path, ...args);
  return { repo, git, start, finish, read: (path) => readFileSync(join(repo.path, path), "utf8") };
}

describe.concurrent("a merge", () => {
  test("fast-forwards a checkout, and never overwrites what is uncommitted", async () => {
    const { repo, git, finish, read } = await setUp();
    const task = await finish("echo two >> notes.txt; : > .gitignore; echo theirs > ignored");
    const base = git("rev-parse", "HEAD");
    for (const path of ["notes.txt", "ignored"]) {
      repo.write({ [path]: "mine\n" });
      expect((await task.merge()).merge).toMatchObject({
        status: "refused",
        message: expect.stringContaining(`not committed:\n  ${path}\nCommit, stash or move`),
      });
      expect([git("rev-parse", "HEAD"), read(path)]).toEqual([base, "mine\n"]);
      repo.write({ "notes.txt": "one\n", ignored: null });
    }

    repo.write({ ".stand-in.sh": "unrelated\n" });
    const { merge, commit, testRuns } = await task.merge();
    expect([merge.status, git("rev-parse", "main"), testRuns.length]).toEqual(["merged", commit, 1]);
    expect([read("notes.txt"), read(".stand-in.sh")]).toEqual(["one\ntwo\n", "unrelated\n"]);
    await expect(cluster.client.reply(task.id, { text: "More" })).rejects.toThrow("Start a new task");
  });

  test("tests a rebase, and lands each of two tasks that race", async () => {
    const { git, finish } = await setUp({ isBare: true });
    const tasks = await Promise.all([finish("echo a > a"), finish("echo b > b")]);
    const ended = await Promise.all(tasks.map((task) => task.merge()));
    expect(git("rev-list", "-2", "main").split("\n").sort()).toEqual(
      ended.map(({ testRuns }) => testRuns.at(-1).commit).sort(),
    );
    expect(ended.map(({ testRuns }) => testRuns.length).sort()).toEqual([1, 2]);
    const rebased = ended.find(({ testRuns }) => testRuns.length === 2);
    expect((await cluster.client.snapshot(rebased.id, rebased.testRuns[0].commit)).files).toHaveLength(1);
  });

  test("does not land the second of two tasks that pass alone and fail together", async () => {
    const { git, finish } = await setUp();
    const [left, right] = await Promise.all([finish(": > left"), finish(": > right")]);
    const { commit } = await left.merge();
    expect(await right.merge()).toMatchObject({ state: "needs_human", verification: null });
    expect(git("rev-parse", "main")).toBe(commit);
  });

  test("gives a conflict to the agent, whose next snapshot keeps other people's commits", async () => {
    const { repo, git, finish, read } = await setUp();
    const [mends, shirks] = await Promise.all([
      finish("echo agent > notes.txt", { MEND: "grep -q '^=======' notes.txt && echo both > notes.txt" }),
      finish("echo other > notes.txt"),
    ]);
    repo.write({ "notes.txt": "person\n", theirs: "kept\n" });
    repo.commit("Move on");
    expect((await shirks.merge()).parked.message).toBe("Conflict markers are left in notes.txt.");
    const { merge, verification } = await mends.merge();
    expect([merge.status, verification.commit]).toEqual(["merged", git("rev-parse", "main")]);
    expect([read("notes.txt"), read("theirs")]).toEqual(["both\n", "kept\n"]);
  });

  test("waits for a person where a binary file's conflict loses the task's side", async () => {
    const { repo, finish, read } = await setUp();
    const task = await finish("printf '\\0agent' > logo.png; : > other");
    repo.write({ "logo.png": "\0person" });
    repo.commit("Move on");
    const { merge, findings } = await task.merge();
    expect([merge.status, read("logo.png")]).toEqual(["pending", "\0person"]);
    expect(findings).toMatchObject([{ message: expect.stringContaining("logo.png was left out") }]);
  });

  test("of a self-checked task needs the flag", async () => {
    const task = await (await setUp()).finish("echo a > a", { test: false });
    await expect(task.merge()).rejects.toThrow("--allow-self-checked");
    expect((await task.merge({ allowSelfChecked: true, into: "nope" })).merge.message).toContain(
      'no branch "nope"',
    );
    expect((await task.merge({ allowSelfChecked: true })).merge.status).toBe("merged");
  });

  test("keeps the order of a chain, which goes on past a cancelled task", async () => {
    const { repo, git, start } = await setUp();
    const first = await start("echo a > a");
    const second = await start("echo b > b", { after: first.id });
    const third = await start("cp a c", { after: second.id });
    expect((await third.get()).waiting).toEqual({ for: "task", until: null });
    await cluster.client.cancel(second.id);
    expect((await third.settled()).parked.message).toContain(second.id);
    await cluster.client.reply(third.id, {});
    const { commit } = await first.run();
    expect((await third.run()).base.commit).toBe(commit);

    repo.commit("Move on");
    expect((await third.merge()).merge).toMatchObject({
      status: "refused",
      message: expect.stringContaining(first.id),
    });
    for (const task of [first, third]) expect((await task.merge()).merge.status).toBe("merged");
    expect(git("show", "main:c")).toBe("a");
  });
});
