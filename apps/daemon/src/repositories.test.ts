import { createHash, randomBytes, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { drive } from "@shonin/core/task/testing/driver";
import { prerequisitesOf } from "@shonin/core/text/bundle-header";
import { eq, sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { gitIn, makeRepo } from "../../../test/support/repo.ts";
import { openDatabase } from "./database/database.ts";
import { bundleHistory } from "./git/bundle.ts";
import { lfsStore } from "./git/lfs.ts";
import { openWorkspace } from "./git/workspace.ts";
import { createRepositories } from "./repositories.ts";
import { saveSnapshot } from "./save-snapshot.ts";
import { insertTask } from "./store/commands.ts";
import { historyBundles, projects, snapshots, tasks } from "./store/schema.ts";
import { saveBundle } from "./store/snapshots.ts";

const folder = mkdtempSync(join(tmpdir(), "shonin-repositories-"));
const fresh = () => mkdtempSync(join(folder, "place-"));
let database;
beforeAll(async () => {
  database = await openDatabase({ folder: fresh() });
});
afterAll(async () => {
  await database.close();
  rmSync(folder, { recursive: true });
});

function newWorker() {
  return createRepositories(join(fresh(), "mirrors"), database.db, {
    warn: ({ err }) => expect.unreachable(err),
  });
}

async function newProject(repo = makeRepo({ large: randomBytes(100_000) }, { parent: fresh() })) {
  const { db } = database;
  const id = randomUUID();
  await db.insert(projects).values({ id, name: id, repo: repo.path, settings: {} });
  const worker = newWorker();
  const mirror = worker.mirrorOf({ repo: repo.path });
  const add = (name) => {
    repo.write({ [name]: `${name}\n` });
    return repo.commit(name);
  };
  return {
    repo,
    worker,
    mirror,
    add,
    async task(commit) {
      await mirror.fetch();
      const { seq: _seq, taskId: _taskId, ...event } = drive().events[0];
      const created = { ...event, project: id, base: { ref: "main", commit } };
      return insertTask(db, { created, environment: {}, idempotency: null });
    },
    /** Two commits on `base`, which the repository does not keep. */
    async snapshot(task, base) {
      repo.git("switch", "--quiet", "--create", "work", base);
      const [, commit] = [add(randomUUID()), add(randomUUID())];
      await mirror.fetch();
      await saveBundle(db, task.id, commit, await mirror.bundle(base, commit));
      repo.git("switch", "--quiet", "main");
      repo.git("branch", "--delete", "--force", "work");
      return commit;
    },
    /** One commit on `base`, stored as the daemon does. The repository does not keep it. */
    async attempt(task, base, files) {
      repo.git("switch", "--quiet", "--create", "work", base);
      repo.write(files);
      const commit = repo.commit(randomUUID());
      await mirror.fetch();
      await saveSnapshot({ db, repositories: worker }, task, base, commit);
      repo.git("switch", "--quiet", "main");
      repo.git("branch", "--delete", "--force", "work");
      await mirror.fetch();
      return commit;
    },
    /** Amends `commit`, drops what came after it, and collects them. */
    rewrite(commit) {
      repo.git("reset", "--quiet", "--hard", commit);
      repo.git("commit", "--quiet", "--amend", "--message", randomUUID());
      repo.git("reflog", "expire", "--expire=now", "--all");
      repo.git("gc", "--quiet", "--prune=now");
      expect(() => repo.git("cat-file", "-e", commit)).toThrow();
    },
    async storedBytes() {
      const total = sql`coalesce(sum(length(${historyBundles.bytes})), 0)`.mapWith(Number);
      return (await db.select({ total }).from(historyBundles).where(eq(historyBundles.project, id)))[0].total;
    },
  };
}

async function expectWhole(task, commit) {
  const mirror = await newWorker().mirrorWith(task, commit);
  expect(await mirror.has(commit ?? task.base.commit)).toBe(true);
  gitIn(mirror.path, "fsck", "--connectivity-only");
}

test("a new worker reads work whose bases are gone, and each commit is stored once", async () => {
  const { repo, worker, add, task, snapshot, rewrite, storedBytes } = await newProject();
  const root = repo.git("rev-parse", "HEAD");
  const [second, third] = [add("second"), add("third")];
  const first = await task(third);
  await Promise.all([worker.mirrorWith(first, null), newWorker().mirrorWith(first, null)]);
  const work = await snapshot(first, third);
  const once = await storedBytes();
  expect(once).toBeLessThan(110_000);

  // Its bundle needs `second`, which is in the middle of the first one.
  rewrite(third);
  const sibling = await task(repo.git("rev-parse", "HEAD"));
  const older = await task(second);
  for (const each of [sibling, older]) await worker.mirrorWith(each, null);
  expect((await storedBytes()) - once).toBeLessThan(1000);

  rewrite(root);
  await expectWhole(first, work);
  await expectWhole(sibling, null);
  await expectWhole(await task(work), null);
});

test("bases that were never kept are taken from the mirror, an older snapshot's too", async () => {
  const { worker, add, task, snapshot, rewrite } = await newProject();
  const oldBase = add("old");
  const early = await task(oldBase);
  await snapshot(early, oldBase);
  rewrite(oldBase);
  const sideBase = add("side");
  const work = await snapshot(early, sideBase);
  rewrite(sideBase);
  await expect(newWorker().mirrorWith(early, null)).rejects.toThrow(`builds on commit ${oldBase}`);

  await worker.keepBases();
  await expectWhole(early, work);
});

test("a partial clone's own commits are kept, without the older ones whose files it lacks", async () => {
  const upstream = makeRepo({}, { parent: fresh() });
  const text = randomBytes(5000).toString("hex");
  for (const version of [1, 2, 3]) {
    upstream.write({ text: `${text}\n${version}\n` });
    upstream.commit(`Version ${version}`);
  }
  upstream.git("config", "uploadpack.allowFilter", "true");
  const repo = makeRepo({}, { parent: fresh(), commit: false });
  rmSync(join(repo.path, ".git"), { recursive: true });
  repo.git("clone", "--quiet", "--filter=blob:none", `file://${upstream.path}`, ".");
  const { worker, add, task, rewrite } = await newProject(repo);
  repo.write({ text: `${text}\nMine\n` });
  const [first, second] = [add("first"), add("second")];
  const kept = await task(second);
  await worker.mirrorWith(kept, null);

  rewrite(first);
  const refilled = await newWorker().mirrorWith(kept, null);
  expect(await refilled.readFiles(second, ["text"])).toEqual({ text: `${text}\nMine\n` });
});

test("history is cut at its depth, at its size, and at the edge of a shallow clone", async () => {
  const { repo, mirror, add } = await newProject();
  const [root, second, third] = [repo.git("rev-parse", "HEAD"), add("second"), add("third")];
  await mirror.fetch();
  const cut = async (gitDir, tip, ...limits) => {
    const { commits, bytes } = await bundleHistory(gitDir, tip, async () => [], limits);
    return { commits, needs: bytes && prerequisitesOf(bytes) };
  };
  const upTo = (depth, maxBytes = 10_000) => ({ depth, maxBytes });
  expect(await cut(mirror.path, third, upTo(3), upTo(2))).toEqual({
    commits: [third, second],
    needs: [root],
  });
  expect(await cut(mirror.path, root, upTo(1))).toEqual({ commits: [root], needs: null });

  const shallow = fresh();
  gitIn(shallow, "clone", "--quiet", "--bare", "--depth=2", `file://${repo.path}`, ".");
  expect(await cut(shallow, third, upTo(9, 1e6))).toEqual({ commits: [third], needs: [second] });
  expect(await cut(shallow, second, upTo(9, 1e6))).toEqual({ commits: [second], needs: null });
});

const dayMs = 24 * 60 * 60_000;

async function snapshotBytes(task) {
  const total = sql`sum(length(${snapshots.bytes}))`.mapWith(Number);
  return (await database.db.select({ total }).from(snapshots).where(eq(snapshots.taskId, task.id)))[0].total;
}

async function finish(task) {
  const record = sql`${tasks.record} || jsonb_build_object('updatedAt', now())`;
  await database.db.update(tasks).set({ state: "done", record }).where(eq(tasks.id, task.id));
}

test("attempts store what is new, and each can be rebuilt and served over its base alone", async () => {
  const { repo, add, task, attempt, rewrite } = await newProject();
  const base = add("base");
  const mine = await task(base);
  const large = randomBytes(300_000);
  const first = await attempt(mine, base, { "deep/data": large, secret: "only in the first" });
  await attempt(mine, base, { other: "without it" });
  const edited = await attempt(mine, base, { "deep/data": Buffer.concat([large, Buffer.from("more")]) });
  const moved = add("moved");
  const rebased = await attempt(mine, moved, { renamed: large });
  expect(await snapshotBytes(mine)).toBeLessThan(310_000);

  for (const commit of [first, edited, rebased]) await expectWhole(mine, commit);
  await expectWhole(await task(rebased), null);
  const whole = await newWorker().wholeBundle(mine.project, rebased);
  expect(prerequisitesOf(whole)).toEqual([moved]);
  const clone = fresh();
  gitIn(clone, "clone", "--quiet", "--no-local", repo.path, ".");
  writeFileSync(join(clone, ".git/bundle"), whole);
  gitIn(clone, "bundle", "unbundle", ".git/bundle");
  gitIn(clone, "checkout", "--quiet", rebased);
  expect(readFileSync(join(clone, "renamed")).equals(large)).toBe(true);
  expect(gitIn(clone, "cat-file", "--batch-all-objects", "--batch-check")).not.toContain(first);

  // Work on a base that was rewritten does not lean on work that needs the old one.
  rewrite(base);
  await attempt(mine, repo.git("rev-parse", "HEAD"), { renamed: large });
  expect(await snapshotBytes(mine)).toBeGreaterThan(600_000);
});

test("an LFS object is stored once, and reaches a worker that fetched the earlier attempt's branch", async () => {
  const { repo, mirror, task, attempt } = await newProject();
  const base = repo.git("rev-parse", "HEAD");
  const mine = await task(base);
  const content = randomBytes(200_000);
  const oid = createHash("sha256").update(content).digest("hex");
  const objectIn = ({ path }) => join(lfsStore(path), "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
  mkdirSync(dirname(objectIn(mirror)), { recursive: true });
  writeFileSync(objectIn(mirror), content);
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${content.length}\n`;
  const first = await attempt(mine, base, { "a.bin": pointer });
  const second = await attempt(mine, base, { "a.bin": pointer, b: "2" });
  expect(await snapshotBytes(mine)).toBeLessThan(210_000);

  repo.git("branch", "delivered", first);
  expect(readFileSync(objectIn(await newWorker().mirrorWith(mine, second))).equals(content)).toBe(true);
  const reader = newWorker().mirrorOf({ repo: repo.path });
  await reader.fetch();
  await reader.unbundle(await newWorker().wholeBundle(mine.project, second), "whole");
  expect(readFileSync(objectIn(reader)).equals(content)).toBe(true);
});

test("a mirror loses old snapshots, but not while it is in use, and gets them back", async () => {
  const { repo, worker, mirror, task, attempt } = await newProject();
  const base = repo.git("rev-parse", "HEAD");
  const [old, open] = [await task(base), await task(base)];
  await attempt(old, base, { a: "1" });
  const [oldWork, openWork] = [
    await attempt(old, base, { a: "1", b: "2" }),
    await attempt(open, base, { c: "3" }),
  ];
  await finish(old);
  const [ofTask, pooled] = ["tasks/one", "checks/project/1"].map((path) =>
    openWorkspace(mirror, join(mirror.path, "../..", path), base),
  );
  const nothing = { keep: [], copy: [] };
  for (const each of [ofTask, pooled]) await each.checkout(oldWork, nothing);
  const hasAfter = async (days) => {
    await worker.collectMirrors(undefined, Date.now() + days * dayMs);
    return [await mirror.has(oldWork), await mirror.has(openWork)];
  };
  expect(await hasAfter(31)).toEqual([true, true]);
  await ofTask.remove();
  expect(await hasAfter(29)).toEqual([true, true]);
  expect(await hasAfter(31)).toEqual([false, true]);

  await pooled.checkout(openWork, nothing);
  expect(gitIn(pooled.checkFolder, "ls-files")).toBe("c\nlarge");
  await worker.mirrorWith(old, oldWork);
  expect(await mirror.readFiles(oldWork, ["a", "b"])).toEqual({ a: "1", b: "2" });
});

test("a mirror goes with its project, or when it is long idle and can be filled again", async () => {
  const { repo, worker, mirror, task, attempt } = await newProject();
  const base = repo.git("rev-parse", "HEAD");
  const mine = await task(base);
  const work = await attempt(mine, base, { a: "1" });
  const stray = worker.mirrorOf({ repo: makeRepo({ a: "1" }, { parent: fresh() }).path });
  await stray.fetch();
  const existAfter = async (days) => {
    await worker.collectMirrors(undefined, Date.now() + days * dayMs);
    return [existsSync(mirror.path), existsSync(stray.path)];
  };
  expect(await existAfter(0)).toEqual([true, true]);
  expect(await existAfter(31)).toEqual([true, false]);
  await finish(mine);
  expect(await existAfter(31)).toEqual([false, false]);

  expect(await (await worker.mirrorWith(mine, work)).readFiles(work, ["a"])).toEqual({ a: "1" });
  rmSync(repo.path, { recursive: true });
  expect(await existAfter(31)).toEqual([true, false]);
});
