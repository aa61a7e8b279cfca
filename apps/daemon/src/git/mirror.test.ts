import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { diff } from "./diff.ts";
import { GitError, SnapshotTooLargeError } from "./errors.ts";
import { openMirror } from "./mirror.ts";
import { gitIn, makeProject, startTask, writeFiles, writeScript } from "./testing/project.ts";

afterEach(() => vi.unstubAllEnvs());

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  vi.stubEnv("no_proxy", "127.0.0.1");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

describe("the base", () => {
  test("is HEAD, a branch, a tag or any commit of a local repository", async () => {
    const { repo, mirror } = makeProject({ a: "1" }, { name: "mön repo", branch: "trunk" });
    const first = repo.git("rev-parse", "HEAD");
    repo.git("tag", "-a", "v1", "-m", "v1");
    const second = repo.commit("Second");
    await mirror.fetch();
    expect(await mirror.resolveBase()).toEqual({ ref: "trunk", commit: second });
    for (const ref of ["v1", "trunk~1", first, first.slice(0, 8)])
      expect(await mirror.resolveBase(ref)).toEqual({ ref, commit: first });
    repo.git("checkout", "--detach");
    const detached = repo.commit("Detached");
    expect(await mirror.resolveBase()).toEqual({ ref: "HEAD", commit: detached });
    const loose = repo.commit("Loose");
    repo.git("checkout", "trunk");
    expect(await mirror.has(loose)).toBe(false);
    expect((await mirror.resolveBase(loose.slice(0, 8))).commit).toBe(loose);
    expect(await mirror.has(loose)).toBe(true);
  });

  test("names the cause when there is none", async () => {
    const { repo, home, mirror } = makeProject({ "src/a": "1" }, { commit: false });
    await mirror.fetch();
    await expect(mirror.resolveBase()).rejects.toThrow("has no commit yet");
    repo.commit("First");
    for (const ref of ["nope", "f".repeat(40), "^main", "main:src", repo.git("rev-parse", "HEAD^{tree}")])
      await expect(mirror.resolveBase(ref)).rejects.toThrow("has no branch, tag or commit");
    repo.git("checkout", "--orphan", "new");
    await expect(mirror.resolveBase()).rejects.toThrow("a branch with no commit");
    const fetchFrom = (path) => openMirror(join(home, "other"), path).fetch();
    await expect(fetchFrom(join(repo.path, "src"))).rejects.toThrow("is not a git repository");
    await expect(fetchFrom(join(home, "absent"))).rejects.toThrow("There is no folder");
  });

  test("text is never an option or a command", async () => {
    const { home, mirror } = makeProject();
    const touch = `touch ${join(home, "ran")}`;
    await expect(mirror.resolveBase(`--upload-pack=${touch}`)).rejects.toThrow(GitError);
    for (const repo of [`--upload-pack=${touch}`, `ext::${touch}`, ""])
      expect(() => openMirror(join(home, "other"), repo)).toThrow("A repository must be");
    const { commit } = await mirror.resolveBase();
    await expect(mirror.changes(`--output=${join(home, "ran")}`, commit)).rejects.toThrow("full commit id");
    await expect(mirror.pin("../heads/main", commit)).rejects.toThrow("A pin needs");
    expect(await mirror.has("--batch")).toBe(false);
    expect(existsSync(join(home, "ran"))).toBe(false);
  });
});

describe("fetching", () => {
  test("is shared by tasks, and outlives the locks of a killed git", async () => {
    const { repo, mirror } = makeProject();
    await Promise.all([1, 2, 3, 4].map(() => openMirror(mirror.path, repo.path).resolveBase()));
    repo.git("branch", "gone");
    await mirror.fetch();
    repo.git("branch", "-m", "gone", "gone/again");
    const commit = repo.commit("Second");
    const abandon = (lock: string) => {
      writeFiles(mirror.path, { [lock]: "" });
      utimesSync(join(mirror.path, lock), 1, 1);
    };
    for (const lock of ["refs/remotes/origin/main.lock", "packed-refs.lock"]) abandon(lock);
    await mirror.fetch();
    abandon("refs/shonin/t1/base.lock");
    await mirror.pin("t1/base", commit);
    expect(gitIn(mirror.path, "rev-parse", "origin/main", "refs/shonin/t1/base")).toBe(
      `${commit}\n${commit}`,
    );
  });

  test("uses the user's URL rewriting, but not their hooks or GIT_DIR", async () => {
    const { repo, home } = makeProject();
    // The receiving repository runs its own hooks, so this one fails only in the mirror.
    for (const hook of ["reference-transaction", "pre-push"])
      writeScript(join(home, "hooks", hook), `test "$GIT_DIR" != ${home}/m`);
    const config = `[url "${home}/"]\ninsteadOf = short://\n[core]\nhooksPath = ${home}/hooks\n`;
    writeFiles(home, { ".gitconfig": config });
    vi.stubEnv("HOME", home);
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(home, ".gitconfig"));
    for (const name of ["GIT_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"])
      vi.stubEnv(name, join(home, "no"));
    const task = await startTask({ repo, home, mirror: openMirror(join(home, "m"), "short://repo") });
    const commit = await task.commitFiles({ b: "b" });
    await task.mirror.deliver({ branch: "shonin/x", commit, pushed: null });
    expect(repo.git("rev-parse", "shonin/x")).toBe(commit);
  });

  test("never prompts, and keeps a password out of its message", async () => {
    const { home } = makeProject();
    const host = await serve((_, response) => response.writeHead(401, { "www-authenticate": "Basic" }).end());
    vi.stubEnv("HOME", home);
    vi.stubEnv("GIT_ASKPASS", writeScript(join(home, "ask"), `touch ${home}/asked`));
    await expect(openMirror(join(home, "m"), `http://${host}/r`).fetch()).rejects.toThrow("prompts disabled");
    expect(existsSync(join(home, "asked"))).toBe(false);
    const fetching = openMirror(join(home, "m"), `http://me:hunter2@${host}/r`).fetch();
    await expect(fetching).rejects.toThrow(/^Could not fetch(?!.*hunter2)/s);
  });

  test("ends at its timeout, or when cancelled", async () => {
    const { home } = makeProject();
    const controller = new AbortController();
    const url = `http://${await serve(() => controller.abort())}/r`;
    await expect(openMirror(join(home, "m"), url).fetch(controller.signal)).rejects.toThrow("cancelled");
    const hasty = openMirror(join(home, "m"), url, { remoteTimeoutMs: 100 });
    await expect(hasty.fetch()).rejects.toThrow("did not finish within 0.1 s");
  });
});

describe("reading", () => {
  test("gives the files that a commit has", async () => {
    const { repo, mirror } = makeProject({ "é\n.txt": "é\n", "src/a": "", z: "z" });
    symlinkSync("z", join(repo.path, "inside"));
    symlinkSync("../outside", join(repo.path, "outside"));
    const commit = repo.commit("Links");
    await mirror.fetch();
    expect(await mirror.listFiles(commit)).toContainEqual({
      path: "z",
      oid: repo.git("rev-parse", "HEAD:z"),
    });
    const paths = ["é\n.txt", "src", "src/a", "inside", "outside", "absent", "z"];
    expect(await mirror.readFiles(commit, paths)).toEqual({
      "é\n.txt": "é\n",
      "src/a": "",
      inside: "z",
      z: "z",
    });
  });

  test("gives changes, and a patch that git applies", async () => {
    const task = await startTask(makeProject({ edit: "1\n", gone: "gone\n", old: "same\n" }));
    const { mirror, base, repo, home } = task;
    const files = { edit: "é\n".repeat(50_000), gone: null, old: null, "new\tname": "same\n" };
    const commit = await task.commitFiles({
      ...files,
      bin: Buffer.from([0, 255]),
      latin: Buffer.from([233, 10]),
    });
    expect(await mirror.changes(base, commit)).toEqual([
      { path: "bin", status: "added", added: null, removed: null },
      { path: "edit", status: "modified", added: 50_000, removed: 1 },
      { path: "gone", status: "deleted", added: 0, removed: 1 },
      { path: "latin", status: "added", added: 1, removed: 0 },
      { path: "new\tname", from: "old", status: "renamed", added: 0, removed: 0 },
    ]);
    writeFileSync(join(home, "patch"), await buffer(diff(mirror.path, base, commit)));
    repo.git("apply", "--index", join(home, "patch"));
    expect(repo.git("write-tree")).toBe((await task.snapshot()).tree);
    for (const maxBytes of [400, 401, 402, 403]) {
      const text = await mirror.diffText(base, commit, maxBytes);
      expect(text).toMatch(/^[^\uFFFD]+cut here\.\]\n$/);
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(maxBytes);
    }
    await expect(buffer(diff(mirror.path, base, "f".repeat(40)))).rejects.toThrow(GitError);
  });
});

describe("a bundle", () => {
  test.each(["sha1", "sha256", "shallow"] as const)("carries a snapshot of a %s repository", async (kind) => {
    const project = makeProject({ a: "1" }, { objectFormat: kind === "sha256" ? kind : "sha1" });
    const { home, repo } = project;
    repo.commit("Second");
    const source = kind === "shallow" ? join(home, "shallow") : repo.path;
    if (kind === "shallow") gitIn(home, "clone", "--depth=1", `file://${repo.path}`, source);
    const task = await startTask({ ...project, mirror: openMirror(join(home, "one"), source) });
    const commit = await task.commitFiles({ a: "2" });
    await task.workspace.checkout(commit);
    for (const folder of [task.agent, task.check])
      expect(gitIn(folder, "log", "--oneline")).toContain("Second");
    const bytes = await task.mirror.bundle(task.base, commit);
    const other = openMirror(join(home, "two"), source);
    await expect(other.unbundle(bytes, "t1")).rejects.toThrow("Fetch the task's base");
    await other.fetch();
    await expect(other.unbundle(bytes.subarray(0, -30), "t1")).rejects.toThrow("Could not read");
    expect(await other.unbundle(bytes, "t1")).toBe(commit);
    await other.deliver({ branch: "shonin/x", commit, pushed: null });
    expect(gitIn(source, "show", "shonin/x:a")).toBe("2");
    const next = await task.commitFiles({ b: "3" });
    await other.unbundle(await task.mirror.bundle(task.base, next, [{ base: task.base, commit }]), "t2");
    expect(await other.readFiles(next, ["a", "b"])).toEqual({ a: "2", b: "3" });
  });

  test("past the limit names the largest files", async () => {
    const task = await startTask(makeProject({ old: randomBytes(900_000) }, { maxBundleBytes: 10_240 }));
    task.repo.write({ small: "s", "big.bin": randomBytes(512_000) });
    const commit = task.repo.commit("Large");
    await task.mirror.fetch();
    const error = await task.mirror.bundle(task.base, commit).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SnapshotTooLargeError);
    expect(error.message).toContain("10 KiB. The largest files are big.bin (500 KiB), small (1 B).");
  });
});
