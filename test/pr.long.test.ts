import { mkdtempSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { startGitHub } from "./support/github.ts";
import { findProgram, needs } from "./support/needs.ts";
import { gitIn, signCommitsIn } from "./support/repo.ts";
import { repoIn, submit } from "./support/scenario.ts";

const files = { ".stand-in.sh": "echo more >> notes.txt\n", "shonin.toml": 'test = "true"\n' };

describe.skipIf(!needs("gh"))("with the real gh", () => {
  let install;
  beforeAll(async () => {
    install = await startInstall({ agent: standInBin });
  });
  afterAll(() => install.stop());

  async function clone() {
    const github = await startGitHub(install.folder);
    onTestFinished(github.close);
    const repo = repoIn(install, files);
    repo.git("push", "--quiet", github.path, "main");
    repo.git("remote", "add", "origin", github.remote);
    const cli = (args, env) => install.cli(args, { cwd: repo.path, env: { ...github.env, ...env } });
    return {
      github,
      repo,
      cli,
      tip: (branch) => gitIn(github.path, "branch", "--list", "--format=%(objectname)", branch),
    };
  }

  test("pr pushes the tested commit, updates its own pull request, and spares other people's commits", async () => {
    const { github, repo, cli, tip } = await clone();
    const task = await submit(install, [], { repo });
    const { id, branch, commit } = await task.run();

    const onlyGit = mkdtempSync(join(install.folder, "bin-"));
    symlinkSync(findProgram("git"), join(onlyGit, "git"));
    expect((await cli(["pr", id], { PATH: onlyGit })).stderr).toContain("gh is not on PATH");
    expect((await cli(["pr", id], { GH_TOKEN: "", GH_HOST: "" })).stderr).toContain("gh auth login");
    expect((await cli(["pr", id, "--remote", "fork"])).stderr).toContain("--remote one of: origin");
    expect(tip(branch)).toBe("");

    const opened = await cli(["pr", id, "--draft"]);
    expect(opened.stdout, opened.all).toBe(`${github.site}/pull/1`);
    expect(tip(branch)).toBe(commit);
    const [pull] = github.pulls;
    expect(pull).toMatchObject({
      title: "Fix the sum",
      headRefName: branch,
      baseRefName: "main",
      draft: true,
    });
    expect(pull.body).toContain(commit.slice(0, 7));

    expect((await task.get()).pullRequest).toEqual({ url: pull.url, branch, commit });

    const untested = repo.git("commit-tree", "-p", commit, "-m", "Not tested", `${commit}^{tree}`);
    repo.git("push", "--quiet", github.path, `${untested}:refs/heads/other`);
    pull.body = `Please read this first.\n\n${pull.body}`;
    const again = await task.reply({ text: "More" });
    repo.git("remote", "add", "upstream", "git@github.localhost:other/sum.git");
    const updated = await cli(["pr", id, "--json"]);
    expect(updated.exitCode, updated.all).toBe(0);
    expect(JSON.parse(updated.stdout)).toMatchObject({ url: pull.url, isNew: false, commit: again.commit });
    expect(tip(branch)).toBe(again.commit);
    expect(github.pulls).toHaveLength(1);
    expect(pull.body).toMatch(new RegExp(`^Please read this first.*${again.commit.slice(0, 7)}`, "s"));

    gitIn(github.path, "branch", "--force", branch, untested);
    expect((await cli(["pr", id])).stderr).toContain(`which task ${id} did not make`);
    expect(tip(branch)).toBe(untested);
  });

  test.skipIf(!needs("ssh-keygen"))(
    "pr tests a person's commits first, and signs for one who signs, in a chain too",
    async () => {
      const { github, repo, cli, tip } = await clone();
      const first = await submit(install, [], { repo });
      const { id, branch } = await first.run();
      repo.git("switch", "--quiet", branch);
      repo.write({ "mine.txt": "mine\n" });
      const mine = repo.commit("Mine");
      signCommitsIn(repo.path);

      const opened = await cli(["pr", id]);
      expect(opened.exitCode, opened.all).toBe(0);
      const { verification, signed } = await first.get();
      expect([verification.commit, signed.tested, tip(branch)]).toEqual([mine, mine, signed.commit]);
      expect(repo.git("log", "--format=%G? %s", `main..${signed.commit}`)).toBe("G Mine\nG Fix the sum");
      expect(github.pulls[0].body).toMatch(new RegExp(`${mine}.*Signed as .${signed.commit}`, "s"));
      await cli(["pr", id]);
      expect(tip(branch)).toBe(signed.commit);

      const second = await (await submit(install, [], { repo, project: first.project, after: id })).run();
      const stacked = await cli(["pr", second.id]);
      expect(stacked.exitCode, stacked.all).toBe(0);
      expect(repo.git("log", "-1", "--format=%G? %P", tip(second.branch))).toBe(`G ${signed.commit}`);
    },
  );

  test("unpushed commits need a flag, a self-checked task says so, and a chain is stacked", async () => {
    const { github, repo, cli, tip } = await clone();
    repo.commit("Private notes");
    const first = await submit(install, [], { repo, settings: { test: false } });
    const { id, branch } = await first.run();
    const second = await (await submit(install, [], { repo, project: first.project, after: id })).run();

    expect((await cli(["pr", second.id])).stderr).toContain(`Run \`shonin pr ${id}\` first`);
    expect((await cli(["pr", id])).stderr).toMatch(/Private notes.*--allow-unpushed/s);
    expect(tip(branch)).toBe("");
    expect((await cli(["pr", id, "--allow-unpushed"])).stderr).toMatch(/self-checked/i);
    expect(github.pulls[0].body).toMatch(/self-checked/i);
    await cli(["pr", second.id]);
    expect(github.pulls[1]).toMatchObject({ baseRefName: branch, headRefName: second.branch });

    repo.git("remote", "remove", "origin");
    expect((await cli(["pr", id])).stderr).toContain("has no remote to push to");
  });

  test("from a fork, it pushes to the fork, and opens on the parent, against the parent's branch", async () => {
    const { github, repo, cli, tip } = await clone();
    const fork = github.fork("jane");
    repo.git("remote", "set-url", "origin", fork.remote);
    repo.commit("Only in the fork");
    repo.git("push", "--quiet", fork.path, "main");
    const { id, branch, commit } = await (await submit(install, [], { repo })).run();
    const stranger = { isCrossRepository: true, headRepositoryOwner: { login: "other" }, body: "Theirs" };
    github.pulls.push({ ...stranger, repositoryId: "acme", headRefName: branch, number: 1, state: "OPEN" });
    const open = async (...flags) => {
      const { stdout, exitCode, all } = await cli(["pr", id, "--json", ...flags]);
      expect(exitCode, all).toBe(0);
      return JSON.parse(stdout);
    };

    expect((await cli(["pr", id])).stderr).toMatch(/acme\/sum\/main lacks.*Only in the fork/s);
    repo.git("push", "--quiet", github.path, "main");
    const url = `${github.site}/pull/2`;
    expect(await open()).toMatchObject({ url, isNew: true, base: "main" });
    expect(github.pulls[1]).toMatchObject({ headRefName: branch, headRepositoryOwner: { login: "jane" } });
    expect([gitIn(fork.path, "rev-parse", branch), tip(branch)]).toEqual([commit, ""]);

    repo.git("config", "remote.origin.gh-resolved", "acme/sum");
    expect(await open()).toMatchObject({ url, isNew: false });
    repo.git("remote", "add", "upstream", github.remote);
    expect(await open()).toMatchObject({ url, isNew: false });
    expect(github.pulls[0].body).toBe("Theirs");

    const onFork = `${fork.site}/pull/3`;
    expect(await open("--base-remote", "origin")).toMatchObject({ url: onFork, isNew: true });
    repo.git("config", "remote.origin.gh-resolved", "base");
    expect(await open()).toMatchObject({ url: onFork, isNew: false });
  });

  test("run --issue takes its prompt from the issue", async () => {
    const { github, cli } = await clone();
    const url = `${github.site}/issues/7`;
    github.issues.set(7, { __typename: "Issue", title: "Sums are wrong", body: "Two\r\nlines", url });
    const started = await cli(["run", "--issue", "7", "--detach", "--json"]);
    expect(started.exitCode, started.all).toBe(0);
    expect(JSON.parse(started.stdout).prompt).toBe(`Sums are wrong\n\nTwo\nlines\n\nFrom ${url}`);
  });
});
