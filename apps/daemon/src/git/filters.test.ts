import { createHash } from "node:crypto";
import { existsSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needs } from "../../../../test/support/needs.ts";
import { openMirror } from "./mirror.ts";
import { notices } from "./notices.ts";
import { startGitHost } from "./testing/git-host.ts";
import { gitIn, makeProject, readFolder, startTask, useHome, writeScript } from "./testing/project.ts";
import { openWorkspace } from "./workspace.ts";

test("a filter's script is the user's, never the agent's copy", async () => {
  const project = makeProject({ ".git/info/attributes": "*.up filter=up\n" });
  writeScript(join(project.repo.path, "up.sh"), "tr a-z A-Z");
  project.repo.commit("Filter");
  project.repo.git("config", "filter.up.clean", "./up.sh");
  const { mirror, home, commitFiles } = await startTask(project);
  const commit = await commitFiles({ "up.sh": `#!/bin/sh\ntouch ${home}/ran\n`, "x.up": "x" });
  expect(await mirror.readFiles(commit, ["x.up"])).toEqual({ "x.up": "X" });
  expect(existsSync(join(home, "ran"))).toBe(false);
});

test.each(["clean", "process"])(
  "a %s filter that cannot run stops only a change to its files",
  async (kind) => {
    const project = makeProject({ ".gitattributes": "*.x filter=x\n", "a.x": "a" });
    project.repo.git("config", `filter.x.${kind}`, "no-such-program --password hunter2");
    const { agent, write, changed, snapshot } = await startTask(project);
    write({ "a.x": "a", other: "o" });
    expect(await changed()).toEqual(["added other"]);
    expect(readFolder(agent)["a.x"]).toBe("a");
    write({ "b.x": "b" });
    await expect(snapshot()).rejects.toThrow(/^b\.x .*"x", which failed.*not found.*filter\.x\.clean/s);
  },
);

describe.skipIf(!needs("git-crypt"))("git-crypt", () => {
  function encrypted() {
    const project = makeProject();
    project.repo.git("crypt", "init");
    project.repo.write({
      ".gitattributes": "secrets/** filter=git-crypt diff=git-crypt\n",
      "secrets/old": "old",
    });
    project.repo.commit("Secrets");
    return project;
  }

  test("shows clear text, and commits none", async () => {
    const { repo, agent, check, base, mirror, workspace, write, snapshot, changed } = await startTask(
      encrypted(),
    );
    expect(gitIn(agent, "status", "--short")).toBe("");
    write({ "secrets/old": "spoilt" });
    await workspace.discardChanges(base);
    write({ "secrets/new": "new" });
    expect(gitIn(agent, "status", "--short")).toBe("?? secrets/new");
    expect(await changed()).toEqual(["added secrets/new"]);
    const { commit } = await snapshot();
    expect((await mirror.readFiles(commit, ["secrets/new"]))["secrets/new"]).toMatch(/^.GITCRYPT/);
    await workspace.checkout(commit);
    expect(await mirror.land({ branch: "main", from: base, commit })).toBeNull();
    for (const folder of [agent, check, repo.path])
      expect(readFolder(join(folder, "secrets"))).toEqual({ old: "old", new: "new" });

    write({ ".gitattributes": null, "secrets/old": "changed" });
    expect((await snapshot()).leftOut.map(({ path }) => path).sort()).toEqual(["secrets/new", "secrets/old"]);
    expect(await changed()).toEqual(["deleted .gitattributes"]);
  });

  test("when locked, says so, and refuses only a change to its files", async () => {
    const project = encrypted();
    project.repo.git("crypt", "lock");
    const { agent, base, mirror, write, snapshot, changed } = await startTask(project);
    expect(await notices(mirror, base)).toEqual([expect.stringContaining("git-crypt unlock")]);
    utimesSync(join(agent, "secrets/old"), 1, 1);
    write({ b: "b" });
    expect(await changed()).toEqual(["added b"]);
    write({ "secrets/new": "new" });
    await expect(snapshot()).rejects.toThrow(/^secrets\/new .*"git-crypt".*git-crypt unlock/s);
  });
});

describe.skipIf(!needs("git-lfs"))("Git LFS", () => {
  const grown = "new ".repeat(5000);
  const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

  function withLfs() {
    const project = makeProject();
    const { repo, home } = project;
    useHome(home, { ".gitconfig": '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true\n' });
    repo.git("lfs", "install", "--local", "--skip-repo");
    repo.write({ ".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "old", "b.bin": "kept" });
    repo.commit("Large files");
    return project;
  }

  test("gives real content, commits pointers, and carries objects through a bundle to the merge", async () => {
    const { repo, home, agent, base, mirror, write, commitFiles } = await startTask(withLfs());
    expect(await notices(mirror, base)).toEqual([]);
    write({ "b.bin": null });
    gitIn(agent, "checkout", "b.bin");
    expect(readFolder(agent)).toMatchObject({ "a.bin": "old", "b.bin": "kept" });
    expect(gitIn(agent, "status", "--short")).toBe("");
    const commit = await commitFiles({ "a.bin": grown });
    expect(gitIn(mirror.path, "show", `${commit}:a.bin`)).toContain(`oid sha256:${sha256(grown)}`);

    const other = openMirror(join(home, "other.git"), repo.path);
    await other.fetch();
    const bundle = await mirror.bundle(base, commit);
    writeFileSync(join(home, "bundle"), bundle);
    expect(repo.git("bundle", "verify", join(home, "bundle"))).toContain(commit);
    expect(await other.unbundle(bundle, "t")).toBe(commit);
    const workspace = openWorkspace(other, join(home, "elsewhere"), base);
    await workspace.checkout(commit);
    expect(await other.land({ branch: "main", from: base, commit })).toBeNull();
    for (const folder of [workspace.checkFolder, repo.path])
      expect(readFolder(folder)).toMatchObject({ "a.bin": grown, "b.bin": "kept" });
  });

  test("downloads from a host and uploads to it, wherever the task's .lfsconfig points", async () => {
    const { repo, home } = withLfs();
    gitIn(home, "clone", "--bare", "repo", "hosted.git");
    const host = await startGitHost(home);
    host.objects.set(sha256("old"), Buffer.from("old"));
    const mirror = openMirror(join(home, "m"), `${host.url}/hosted.git`);
    const { agent, commitFiles } = await startTask({ repo, home, mirror });
    expect(readFolder(agent)).toMatchObject({
      "a.bin": "old",
      "b.bin": expect.stringContaining("oid sha256:"),
    });
    const commit = await commitFiles({
      "c.bin": grown,
      ".lfsconfig": `[lfs]\nurl = ${host.url}/elsewhere\n`,
    });
    await mirror.deliver({ branch: "shonin/x", commit, pushed: null });
    expect(host.objects.get(sha256(grown))?.toString()).toBe(grown);
    expect(host.requests.join()).not.toContain("elsewhere");
  });
});
