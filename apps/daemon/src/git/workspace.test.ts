import { chmodSync, existsSync, lstatSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gitIn, makeProject, readFolder, startTask, writeFiles } from "./testing/project.ts";

test("the check folder is the commit, and nothing else", async () => {
  const tracked = { ".gitignore": "dist\n", "src/a": "a", "lib/b": "b", "vendor/patched": "p" };
  const project = makeProject({ ...tracked, "vendor/old": "o" });
  project.repo.git("tag", "-a", "v1", "-m", "v1");
  const { base, check, home, workspace, commitFiles } = await startTask(project);
  await workspace.checkout(base);
  const untracked = {
    "vendor/dep/x": "x",
    "src/node_modules/y": "y",
    "new/node_modules/z": "z",
    "conf/.env": "e",
    "src/.pnp.cjs": "p",
  };
  writeFiles(check, {
    ...untracked,
    "src/a": "A",
    "vendor/patched": "P",
    "dist/ro/out": "o",
    "src/.git/HEAD": "",
  });
  writeFiles(check, { "new/stray": "s", "src/.env": "e", node_modules: "a file", ".git/HEAD": "broken" });
  chmodSync(join(check, "dist/ro"), 0o500);
  renameSync(join(check, "lib"), join(home, "lib"));
  symlinkSync(join(home, "lib"), join(check, "lib"));
  const commit = await commitFiles({ "vendor/old": null });
  await workspace.checkout(commit);
  expect(readFolder(check)).toEqual(tracked);
  expect(readdirSync(check).sort()).toEqual([".git", ".gitignore", "lib", "src", "vendor"]);
  expect(readFolder(join(home, "lib"))).toEqual({ b: "b" });
  expect(gitIn(check, "describe", "--dirty")).toBe(`v1-1-g${commit.slice(0, 7)}`);
});

test("a change of attributes reaches files that have not changed", async () => {
  const { base, check, workspace, commitFiles } = await startTask();
  await workspace.checkout(base);
  await workspace.checkout(await commitFiles({ ".gitattributes": "*.txt text eol=crlf\n" }));
  expect(readFolder(check)["a.txt"]).toBe("a\r\n");
});

test.each(["main", "task"])(
  "the base branch %s is at the task's base in both folders, with no remote",
  async (branch) => {
    const project = makeProject({ a: "1" }, { branch });
    project.repo.git("tag", "v1");
    project.repo.git("branch", "other");
    const { repo, mirror, agent, check, workspace, commitFiles } = await startTask(project);
    repo.write({ later: "l" });
    repo.commit("Later");
    await mirror.fetch();
    await workspace.checkout(await commitFiles({ a: "2" }));
    gitIn(agent, "commit", "-am", "Work");
    for (const folder of [agent, check]) {
      for (const name of [branch, `origin/${branch}`, "origin/HEAD", "origin/other", "v1"])
        expect(gitIn(folder, "diff", "--name-only", name)).toBe("a");
      expect(gitIn(folder, "log", "--format=%s", `${branch}..`)).toBe("Work");
      expect(() => gitIn(folder, "push", "origin", "HEAD:refs/heads/x")).toThrow("does not appear");
    }
  },
);

test("copies untracked files, and never commits them", async () => {
  const { repo, agent, workspace, snapshot } = await startTask();
  repo.write({ ".env": "secret", "certs/key": "k" });
  const copy = ["./.env", "certs/", "absent"];
  expect(await workspace.copyFiles(copy, agent)).toEqual(["absent"]);
  expect(readFolder(agent)).toMatchObject({ ".env": "secret", "certs/key": "k" });
  expect((await snapshot({ copy })).isEmpty).toBe(true);
});

test("never copies through a symlink, or from outside the repository", async () => {
  const { repo, home, agent, workspace } = await startTask();
  writeFiles(home, { "outside/file": "outside" });
  repo.write({ ".env": "secret", "conf/file": "secret" });
  symlinkSync(join(home, "outside/file"), join(repo.path, "link"));
  symlinkSync(join(home, "outside/file"), join(agent, ".env"));
  symlinkSync(join(home, "outside"), join(agent, "conf"));
  await workspace.copyFiles([".env"], agent);
  for (const path of ["link", "conf/file"])
    await expect(workspace.copyFiles([path], agent)).rejects.toThrow("is a symlink");
  for (const path of ["../outside/file", join(home, "outside/file"), ".git/config", ".", ""])
    await expect(workspace.copyFiles([path], agent)).rejects.toThrow("copy takes paths inside");
  expect(readFolder(join(home, "outside"))).toEqual({ file: "outside" });
});

test("goes on after a crash left locks and half-made folders", async () => {
  const { root, base, agent, workspace, write, changed, snapshot } = await startTask();
  await workspace.checkout(base);
  const locks = {
    "git/agent/index.lock": "",
    "git/agent/scratch.index.lock": "",
    "git/check/index.lock": "",
  };
  writeFiles(root, { ...locks, agent: null, "agent.new/half": "", "git/check/dot-git/config.lock": "" });
  await expect(snapshot()).rejects.toThrow("is gone");
  expect(await workspace.ensureAgentFolder()).toEqual({ created: true });
  expect(readFolder(agent)).toEqual({ "a.txt": "a\n" });
  for (const step of [workspace.recordSetup, () => workspace.discardChanges(base), snapshot]) {
    writeFiles(root, locks);
    await step();
  }
  await workspace.checkout(base);
  write({ b: "b" });
  expect(await changed()).toEqual(["added b"]);
  await workspace.remove();
  await workspace.remove();
  expect(existsSync(root)).toBe(false);
});

test("the user's checkout, index and objects are untouched", async () => {
  const project = makeProject();
  const { path } = project.repo;
  project.repo.write({ "a.txt": "staged" });
  project.repo.git("add", ".");
  project.repo.write({ "a.txt": "unstaged", untracked: "u" });
  const before = readFolder(path, { withGit: true });
  const { agent, mirror, workspace, commitFiles } = await startTask(project);
  expect(readFolder(agent)).toEqual({ "a.txt": "a\n" });
  const commit = await commitFiles({ "a.txt": "agent" });
  await workspace.checkout(commit);
  expect(readFolder(path, { withGit: true })).toEqual(before);
  expect(Object.keys(before).filter((file) => lstatSync(join(path, file)).nlink > 1)).toEqual([]);
  await mirror.deliver({ branch: "shonin/x", commit, pushed: null });
  expect(readFolder(path, { withGit: true })).toMatchObject(before);
});
