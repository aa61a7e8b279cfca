import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { createClient } from "@shonin/client/client";
import { taskSchema } from "@shonin/core/api/task";
import { replayLog } from "@shonin/core/task/replay";
import { extract } from "tar";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { restore } from "../apps/daemon/src/backup/restore.ts";
import { openDatabase } from "../apps/daemon/src/database/database.ts";
import { standInBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { gitIn } from "./support/repo.ts";
import { handleOn } from "./support/scenario.ts";

const fixture = (name) => fileURLToPath(new URL(`fixtures/released/${name}`, import.meta.url));
const released = JSON.parse(gunzipSync(readFileSync(fixture("answers.json.gz"))).toString());

/** What each parked task needs with its reply. */
const remedies = { setup: { setup: false }, budget: { budgetUsd: 10 } };

const openers = {
  backup: (home) => restore(fixture("backup.gz"), { home, url: undefined }),
  "embedded database"(home) {
    const file = join(home, "database.tar");
    writeFileSync(file, brotliDecompressSync(readFileSync(fixture("database.tar.br"))));
    return extract({ file, cwd: home, preserveOwner: false });
  },
};

test("an exported log of the release gives its task", () => {
  const { task } = replayLog(readFileSync(fixture("log.jsonl"), "utf8"));
  expect(taskSchema.parse(task)).toMatchObject(released.tasks.verified.task);
});

describe.each(Object.keys(openers))("the release's %s", (kind) => {
  const args = ["--concurrency", "0"];
  let install;
  let repo;

  beforeAll(async () => {
    // The release's worker counts as dead after six heartbeats.
    install = await startInstall({ agent: standInBin, env: { SHONIN_HEARTBEAT: "500ms" }, args });
    await install.kill("SIGINT");
    rmSync(install.home, { recursive: true });
    mkdirSync(install.home, { mode: 0o700 });
    await openers[kind](install.home);

    repo = join(install.folder, "parts.git");
    gitIn(install.folder, "clone", "--quiet", "--bare", fixture("repository.bundle"), repo);
    gitIn(repo, "symbolic-ref", "HEAD", "refs/heads/main");
    // With no migration, so that the daemon is the first to see it.
    const database = await openDatabase({ folder: join(install.home, "database") }, async (query) => {
      await query("update shonin.projects set repo = $1", [repo]);
    });
    await database.close();
    await install.start();
  });
  afterAll(() => install.stop());

  test("opens whole", async () => {
    const client = createClient({ url: () => install.url, token: released.memberToken });
    expect(await client.whoAmI()).toMatchObject({ name: "member", email: null, fullName: null });
    expect((await install.client.listTokens()).items.slice(0, -1)).toMatchObject(released.tokens);
    expect((await client.listProjects()).items).toMatchObject([{ ...released.projects[0], repo }]);
    expect(await client.spend()).toMatchObject(released.spend);
    expect((await client.listTasks()).items).toHaveLength(Object.keys(released.tasks).length);

    for (const [name, { task, log, diff, receipt }] of Object.entries(released.tasks)) {
      // Steps are taken back from their worker, or say that they wait for one, which adds events.
      const isRunning = ["queued", "planning", "implementing", "verifying"].includes(task.state);
      const { seq: _seq, updatedAt: _updatedAt, waiting: _waiting, ...lasting } = task;
      expect(await client.getTask(task.id), name).toMatchObject(isRunning ? lasting : task);
      const logNow = await (await client.log(task.id)).text();
      expect(isRunning ? logNow.slice(0, log.length) : logNow, name).toBe(log);
      expect(await (await client.diff(task.id)).text(), name).toBe(diff);
      expect(await client.receipt(task.id), name).toMatchObject(receipt);
    }
  });

  // The two hold the same rows, so one of them is enough for this.
  if (kind !== "embedded database") return;

  test("has each task go on to its end", async () => {
    await install.kill("SIGINT");
    args.length = 0;
    await install.start();
    const ended = Object.fromEntries(
      await Promise.all(
        Object.entries(released.tasks).map(async ([name, { task }]) => [name, await finish(task)]),
      ),
    );

    const { cancelled, selfChecked, ...tested } = ended;
    expect(cancelled.state).toBe("cancelled");
    expect(selfChecked).toMatchObject({ state: "done", verification: { kind: "self" } });
    for (const [name, task] of Object.entries(tested))
      expect(task, name).toMatchObject({ state: "done", verification: { kind: "server" } });
    expect(ended.chained.base.commit).toBe(ended.blocked.commit);

    await merged(ended.merging);
    for (const task of [ended.verified, ended.chainedDone, ended.blocked, selfChecked]) {
      await install.client.merge(task.id, { allowSelfChecked: true });
      await merged(task);
    }
    expect(gitIn(repo, "ls-tree", "--name-only", "main:parts").split("\n")).toEqual(
      expect.arrayContaining(["merged", "merging", "verified", "chained-done", "blocked", "self-checked"]),
    );
  });

  /** Does what a person would, at most once for the park that the release left and once for a plan. */
  async function finish({ id, parked }) {
    const handle = handleOn(install, id);
    if (parked?.reason === "evidence") await install.client.accept(id, (await handle.get()).commit);
    else if (parked) await install.client.reply(id, { text: "Go on", settings: remedies[parked.reason] });
    const task = await handle.settled();
    return task.state === "awaiting_approval" ? handle.run() : task;
  }

  function merged({ id }) {
    return eventually(async () =>
      expect((await install.client.getTask(id)).merge).toMatchObject({ status: "merged" }),
    );
  }
});
