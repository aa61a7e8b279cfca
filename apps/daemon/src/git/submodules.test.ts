import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepo, type Repo } from "../../../../test/support/repo.ts";
import { openMirror } from "./mirror.ts";
import { notices } from "./notices.ts";
import { startGitHost } from "./testing/git-host.ts";
import { gitIn, makeProject, readFolder, startTask, writeFiles } from "./testing/project.ts";

const withFiles = ["-c", "protocol.file.allow=always"];

function addSubmodule(repo: Repo, url: string, path: string) {
  repo.git(...withFiles, "submodule", "add", url, path);
  repo.commit("Submodule");
}

/** The project holds libs/lib, which holds deep. Both URLs are relative, and lib has moved on since. */
function nested() {
  const project = makeProject();
  makeRepo({ d: "deep" }, { parent: project.home, name: "deep" });
  const lib = makeRepo({ l: "lib", ".gitignore": "out\n" }, { parent: project.home, name: "lib" });
  addSubmodule(lib, "../deep", "deep");
  addSubmodule(project.repo, "../lib", "libs/lib");
  lib.write({ l: "later" });
  lib.commit("Later");
  return project;
}

const contents = { "libs/lib/l": "lib", "libs/lib/deep/d": "deep" };

test("are in both folders, from the user's checkout or their URL, and work in them is named", async () => {
  const project = nested();
  writeFiles(project.home, { lib: null });
  const { agent, check, base, mirror, workspace, write, snapshot, changed } = await startTask(project);
  expect(await notices(mirror, base)).toEqual([]);
  await workspace.checkout(base);
  writeFiles(check, { "libs/lib/deep/d": "spoilt", "libs/lib/stray": "s" });
  expect(await workspace.resetTracked(base)).toEqual([expect.stringContaining("/")]);
  await workspace.checkout(base);
  for (const folder of [agent, check]) {
    expect(readFolder(folder)).toMatchObject(contents);
    expect(gitIn(folder, "status", "--short")).toBe("");
    expect(gitIn(folder, "submodule", "status", "--recursive")).toMatch(
      /^ \w+ libs\/lib.*\n \w+ libs\/lib\/deep/,
    );
    gitIn(folder, "submodule", "update", "--init", "--recursive");
  }
  write({ "libs/lib/setups": "s" });
  await workspace.recordSetup();
  write({ "libs/lib/out": "o", "libs/lib/new": "n", "libs/lib/deep/d": "mine" });
  gitIn(join(agent, "libs/lib/deep"), "commit", "-am", "Mine");
  const named = async () => (await snapshot()).leftOut.map(({ path }) => path);
  expect(await named()).toEqual(["libs/lib/new", "libs/lib/deep/d"]);
  await workspace.recordSetup();
  expect(await named()).toEqual(["libs/lib/new", "libs/lib/deep/d"]);
  await workspace.discardChanges(base);
  expect(await named()).toEqual([]);
  write({ libs: null });
  expect(await changed()).toEqual(["deleted libs/lib"]);
});

test("a hosted project gets them from its host, and never from a local path or a task's URL", async () => {
  const { repo, home } = nested();
  addSubmodule(repo, join(home, "deep"), "local");
  const secret = makeRepo({ s: "secret" }, { parent: home, name: "secret" });
  repo.git("update-index", "--cacheinfo", `160000,${secret.git("rev-parse", "HEAD")},local`);
  repo.git("config", "--file=.gitmodules", "submodule.local.url", secret.path);
  repo.git("add", ".gitmodules");
  repo.git("commit", "-m", "Point at a local path");
  const host = await startGitHost(home);
  const mirror = openMirror(join(home, "m"), `${host.url}/repo`);
  const { agent, check, base, workspace, write, snapshot } = await startTask({ repo, home, mirror });
  expect(readFolder(agent)).toMatchObject(contents);
  const notice = [expect.stringMatching(/^The submodule local .* is a local path/)];
  expect(await notices(mirror, base)).toEqual(notice);

  gitIn(agent, "config", "--file=.gitmodules", "submodule.local.url", `${host.url}/secret`);
  write({ "local/mine": "m" });
  const { commit, leftOut } = await snapshot({ message: "Work\n\nShonin-Task: 1" });
  expect(leftOut).toMatchObject([{ path: "local" }]);
  await workspace.checkout(commit);
  expect(readFolder(join(check, "local"))).toEqual({});
  expect(await notices(mirror, commit)).toEqual(notice);
  expect(host.requests.join()).not.toContain("secret");
});
