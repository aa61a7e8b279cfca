import { randomBytes } from "node:crypto";
import {
  chmodSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openMirror } from "./mirror.ts";
import {
  gitIn,
  makeProject,
  readFolder,
  startTask,
  useHome,
  writeFiles,
  writeScript,
} from "./testing/project.ts";

function nestRepository(folder: string) {
  writeFiles(folder, { inner: "1" });
  gitIn(folder, "init");
  gitIn(folder, "add", ".");
  gitIn(folder, "commit", "-m", "Inner");
}

test("is one commit on the base, whatever the agent did with git", async () => {
  const { agent, base, mirror, workspace, snapshot, write, changed } = await startTask();
  expect([gitIn(agent, "remote"), gitIn(agent, "status", "--short")]).toEqual(["", ""]);
  expect(gitIn(agent, "config", "user.name")).toBe("shonin");
  expect((await snapshot()).isEmpty).toBe(true);
  write({ "a.txt": "b\n" });
  gitIn(agent, "checkout", "-b", "other");
  gitIn(agent, "commit", "-am", "Mine");
  write({ loose: "1", ".git/info/exclude": "loose" });
  const message = "--amend\0";
  const first = await snapshot({ message });
  expect(gitIn(mirror.path, "log", "-1", "--format=%P %s", first.commit)).toBe(`${base} --amend`);
  expect(await changed()).toEqual(["modified a.txt", "added loose"]);
  write({ ".git": null });
  expect(await snapshot({ message, previous: first.commit })).toEqual({ ...first, isEmpty: false });
  expect(await workspace.ensureAgentFolder()).toEqual({ created: false });
  expect(gitIn(agent, "status", "--short")).toBe(" M a.txt\n?? loose");
  write({ "a.txt": "a\n", loose: null });
  expect((await snapshot({ previous: first.commit })).isEmpty).toBe(true);
});

test("takes swaps, symlinks, modes, odd names and files that are tracked but ignored", async () => {
  const project = makeProject({ file: "f", "dir/x": "x", "moved/y": "y", run: "r", "kept.log": "1" });
  project.repo.write({ ".gitignore": "*.log\n" });
  project.repo.commit("Ignore");
  const { agent, write, snapshot, workspace, check } = await startTask(project);
  write({ file: null, dir: null });
  write({ "file/in": "i", dir: "d", "kept.log": "2", "new.log": "n", '-x "*\n': "", ":(top)é ": "" });
  if (process.platform === "linux") writeFileSync(Buffer.from(`${agent}/\xff`, "latin1"), "");
  renameSync(join(agent, "moved"), join(agent, "there"));
  symlinkSync("there", join(agent, "moved"));
  chmodSync(join(agent, "run"), 0o755);
  const { tree, commit } = await snapshot();
  gitIn(agent, "add", "--all");
  expect(tree).toBe(gitIn(agent, "write-tree"));
  for (const each of [commit, project.repo.git("rev-parse", "HEAD"), commit]) {
    await workspace.checkout(each);
    expect(gitIn(check, "status", "--short", "--ignored")).toBe("");
  }
});

test("ignores the user's settings for line endings and signing", async () => {
  const project = makeProject();
  useHome(project.home, { ".gitconfig": "[core]\nautocrlf = true\n[commit]\ngpgSign = true\n" });
  const { commitFiles, mirror } = await startTask(project);
  const commit = await commitFiles({ "b.txt": "b\r\n" });
  expect(await mirror.readFiles(commit, ["a.txt", "b.txt"])).toEqual({ "a.txt": "a\n", "b.txt": "b\r\n" });
});

test.each([
  ["the default file", { ".config/git/ignore": ".env.local\n*.log" }],
  ["core.excludesFile", { ".gitconfig": "[core]\nexcludesFile = ~/rules", rules: ".env.local\n*.log" }],
])("the user's ignore rules hold, from %s and a worktree's info/exclude", async (_, files) => {
  const { repo, home } = makeProject({ ".gitignore": "!kept.log\n" });
  useHome(home, files);
  repo.write({ ".git/info/exclude": "scratch/\n!mine.log" });
  repo.git("worktree", "add", join(home, "linked"));
  const mirror = openMirror(join(home, "m"), join(home, "linked"));
  const { agent, write, changed } = await startTask({ repo, home, mirror });
  write({ ".env.local": "e", "scratch/x": "x", "a.log": "", "kept.log": "1", "mine.log": "2" });
  expect(await changed()).toEqual(["added kept.log", "added mine.log"]);
  expect(gitIn(agent, "status", "--short")).toBe("?? kept.log\n?? mine.log");
});

test("takes forced files, but no copies, dependencies or files of setup's", async () => {
  const { agent, base, workspace, write, snapshot, changed } = await startTask(
    makeProject({ ".gitignore": "lib/\nnode_modules/\n.env\n*.gen\n" }),
  );
  write({ "lib/setups": "s", "node_modules/a/i.js": "a" });
  await workspace.recordSetup();
  write({ "lib/committed": "c", ":odd.gen": "o", ".env": "e", "lib/built": "b", "node_modules/b/i.js": "b" });
  gitIn(agent, "add", "--force", "lib/committed", "lib/setups", ".env", "node_modules");
  gitIn(agent, "commit", "-m", "Force");
  gitIn(agent, "add", "--force", "./:odd.gen");
  gitIn(agent, "update-index", "--split-index");
  const copy = [".env"];
  expect((await snapshot({ copy })).leftOut).toEqual([{ path: "node_modules", reason: expect.any(String) }]);
  await workspace.recordSetup();
  expect(await changed({ copy })).toEqual(["added :odd.gen", "added lib/committed"]);
  await workspace.discardChanges(base);
  expect(await changed({ copy })).toEqual([]);
  write({ ".git/index": "broken" });
  expect(await changed({ copy })).toEqual([]);
});

describe("a file that the agent untracks and ignores", () => {
  const files = { ".env": "secret", a: "a", b: "b", c: "c", "z.log": "z" };
  const removal = ["deleted .env", "added .gitignore"];

  test("is deleted, and stays so while it is on disk, whatever becomes of the folder", async () => {
    const { agent, workspace, write, snapshot, changed } = await startTask(makeProject(files));
    gitIn(agent, "rm", "--cached", ".env", "a");
    write({ ".gitignore": ".env\n*.log\n", ".env": "edited" });
    expect(await changed()).toEqual(removal);
    await workspace.recordSetup();
    expect(await changed({ copy: [".env"] })).toEqual(removal);
    write({ ".git": null });
    expect(await changed()).toEqual(removal);
    await workspace.ensureAgentFolder();
    expect(await changed()).toEqual(removal);

    const { commit } = await snapshot();
    await workspace.remove();
    await workspace.ensureAgentFolder(commit);
    write({ ".env": "secret" });
    expect(await changed()).toEqual(removal);
    gitIn(agent, "add", "--force", ".env");
    expect(await changed()).toEqual(["added .gitignore"]);
  });

  test("is not read from an index that is absent, empty, begun anew or corrupt", async () => {
    const { agent, write, changed } = await startTask(makeProject(files));
    write({ ".gitignore": ".env\n*.log\n" });
    const whole = readFileSync(join(agent, ".git/index"));
    const flipped = Buffer.from(whole.toString("latin1").replace("z.log", "z.lug"), "latin1");
    for (const index of ["", "broken", whole.subarray(0, whole.indexOf("z.log")), flipped, null]) {
      write({ ".git/index": index });
      expect(await changed()).toEqual(["added .gitignore"]);
    }
    gitIn(agent, "read-tree", "--empty");
    expect(await changed()).toEqual(["added .gitignore"]);
    gitIn(agent, "add", "a");
    expect(await changed()).toEqual(["added .gitignore"]);
  });
});

test("names nested repositories", async () => {
  const { agent, write, snapshot, changed } = await startTask(makeProject({ was: "w" }));
  write({ was: null });
  for (const name of ["vendor/lib", "was"]) nestRepository(join(agent, name));
  expect((await snapshot()).leftOut.map(({ path }) => path).sort()).toEqual(["vendor/lib", "was"]);
  expect(await changed()).toEqual(["deleted was"]);
});

test("leaves out the largest files until the rest fits, without reading them", async () => {
  const task = await startTask(makeProject({ grown: "g" }, { maxBundleBytes: 10_240 }));
  const { agent, base, mirror, workspace, write, snapshot, changed } = task;
  write({ small: "s", fits: randomBytes(5000), grown: randomBytes(6144), huge: "" });
  truncateSync(join(agent, "huge"), 2 ** 36);
  const { commit, leftOut } = await snapshot();
  expect(leftOut).toEqual([
    { path: "huge", reason: expect.stringContaining("65536 MiB"), isTooLarge: true },
    { path: "grown", reason: expect.stringContaining("6 KiB"), isTooLarge: true },
  ]);
  expect(await changed()).toEqual(["added fits", "added small"]);
  expect((await mirror.bundle(base, commit)).length).toBeLessThan(10_240);
  await workspace.recordSetup();
  expect((await snapshot()).leftOut).toEqual(leftOut);
  await workspace.remove();
  await workspace.ensureAgentFolder(commit);
  write({ more: randomBytes(6000) });
  expect((await snapshot()).leftOut).toMatchObject([{ path: "more" }]);
});

test("never runs a planted hook, filter or fsmonitor", async () => {
  const project = makeProject();
  nestRepository(join(project.repo.path, "sub"));
  project.repo.commit("Submodule");
  const { agent, check, home, base, workspace, snapshot } = await startTask(project);
  await workspace.checkout(base);
  const marks = join(home, "marks");
  const mark = (name: string) => `mkdir -p ${marks}; touch ${marks}/${name}`;
  writeFiles(agent, { "sub/.git": null });
  for (const name of ["sub", "nested"]) nestRepository(join(agent, name));
  for (const folder of [join(agent, "sub"), join(agent, "nested"), agent, check]) {
    writeScript(join(folder, ".git/hooks/post-index-change"), mark("hook"));
    gitIn(
      folder,
      "config",
      "core.fsmonitor",
      writeScript(join(home, "monitor"), `${mark("fsmonitor")}; exit 1`),
    );
    gitIn(folder, "config", "filter.x.clean", `${mark("filter")}; cat`);
    writeFiles(folder, { ".gitattributes": "* filter=x\n", inner: "2" });
    gitIn(folder, "add", "inner");
    expect(Object.keys(readFolder(marks))).toEqual(["filter", "fsmonitor", "hook"]);
    rmSync(marks, { recursive: true });
  }
  writeFiles(agent, { ".gitmodules": '[submodule "sub"]\npath = sub\nurl = ./sub\nignore = none\n' });
  await workspace.ensureAgentFolder();
  const { commit } = await snapshot();
  await workspace.recordSetup();
  await workspace.checkout(commit);
  await workspace.discardChanges(base);
  gitIn(check, "add", "--all");
  expect(existsSync(marks)).toBe(false);
});

describe("what setup made", () => {
  async function afterSetup() {
    const task = await startTask(makeProject({ lock: "1", stale: "s", ".gitignore": "cache/\n" }));
    task.write({ lock: "2", stale: null, "deps/a": "from setup", "deps/b": "b", "cache/c": "c" });
    symlinkSync("a", join(task.agent, "deps/link"));
    nestRepository(join(task.agent, "deps/cloned"));
    await task.workspace.recordSetup();
    return task;
  }

  test("is left out, and out of the mirror, until the agent changes it", async () => {
    const { agent, mirror, write, snapshot, changed } = await afterSetup();
    write({ "deps/a": "from setup", "deps/link": null });
    symlinkSync("a", join(agent, "deps/link"));
    expect(await snapshot()).toMatchObject({ isEmpty: true, leftOut: [] });
    expect(() => gitIn(mirror.path, "cat-file", "-e", gitIn(agent, "hash-object", "deps/a"))).toThrow();
    write({ lock: "3", "deps/b": "B", "deps/new": "n", "deps/a": null });
    expect(await changed()).toEqual(["added deps/b", "added deps/new", "modified lock"]);
  });

  test("takes with it whatever is added to its folders of dependencies, unless they hold work", async () => {
    const { workspace, write, commitFiles, changed } = await startTask(makeProject({ "target/kept": "" }));
    await commitFiles({ "venv/mine": "m" });
    const folders = [".venv", ".yarn", "src/target", "target", "vendor/bundle", "venv"];
    write(Object.fromEntries(folders.map((folder) => [`${folder}/lib/setups`, "s"])));
    await workspace.recordSetup();
    await workspace.recordSetup();
    write(Object.fromEntries([...folders, "vendor"].map((folder) => [`${folder}/new`, "n"])));
    write({ ".venv/lib/setups": "upgraded" });
    const work = [".yarn/new", "src/target/new", "target/new", "vendor/new", "venv/mine", "venv/new"];
    expect(await changed()).toEqual(work.map((path) => `added ${path}`));
  });

  test("stays out when the agent rewrites .gitignore", async () => {
    const { write, changed } = await afterSetup();
    write({ ".gitignore": "deps/\n", "deps/b": "B", "cache/mine": "m" });
    expect(await changed()).toEqual(["modified .gitignore", "added cache/mine"]);
  });

  test("does not take in the agent's work when setup runs again, or in a restored folder", async () => {
    const { agent, base, workspace, write, commitFiles, changed } = await afterSetup();
    const commit = await commitFiles({ work: "w" });
    write({ "deps/more": "m" });
    await workspace.recordSetup();
    expect(await changed()).toEqual(["added work"]);
    await workspace.remove();
    expect(await workspace.ensureAgentFolder(commit)).toEqual({ created: true });
    expect([gitIn(agent, "rev-parse", "HEAD"), gitIn(agent, "status", "--short")]).toEqual([base, "?? work"]);
    write({ "deps/a": "a" });
    await workspace.recordSetup();
    expect(await changed()).toEqual(["added work"]);
    await workspace.discardChanges(base);
    expect(await changed()).toEqual([]);
  });

  test("survives when changes are discarded", async () => {
    const { agent, base, repo, workspace, write, commitFiles, snapshot } = await afterSetup();
    repo.write({ ".env": "secret" });
    await workspace.copyFiles([".env"], agent);
    const before = readFolder(agent);
    write({ lock: "3", "deps/a": "A", "deps/b": null, ".gitignore": "x\n", x: "x" });
    write({ "new/.gitignore": "hidden\n", "new/hidden": "h" });
    nestRepository(join(agent, "nested"));
    await workspace.discardChanges(base);
    expect(readFolder(agent)).toEqual(before);
    expect(existsSync(join(agent, "new"))).toBe(false);
    write({ ".env": null });
    const commit = await commitFiles({ work: "1", lock: "4" });
    write({ work: "2", more: "m" });
    await workspace.discardChanges(commit);
    expect((await snapshot({ previous: commit })).commit).toBe(commit);
  });
});
