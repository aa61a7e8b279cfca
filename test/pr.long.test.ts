import { mkdtempSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { startGitHub } from "./support/github.ts";
import { findProgram, needs } from "./support/needs.ts";
import { gitIn } from "./support/repo.ts";
import { repoIn, submit } from "./support/scenario.ts";

const files = { ".stand-in.sh": "echo more >> notes.txt\n", "shonin.toml": 'test = "true"\n' };

describe.skipIf(!needs("gh"))("with the real gh", () => {
  let install;
  beforeAll(async () => {
    const SHONIN_CLAUDE_BIN = fileURLToPath(new URL("support/stand-in-agent.mjs", import.meta.url));
    install = await startInstall({ env: { SHONIN_CLAUDE_BIN } });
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

    repo.git("switch", "--quiet", branch);
    const untested = repo.commit("Not tested");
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

    repo.git("push", "--quiet", github.path, `${untested}:refs/heads/other`);
    repo.git("switch", "--quiet", "main");
    repo.git("branch", "--force", branch, commit);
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

  test("run --issue takes its prompt from the issue", async () => {
    const { github, cli } = await clone();
    const url = `${github.site}/issues/7`;
    github.issues.set(7, { __typename: "Issue", title: "Sums are wrong", body: "Two\r\nlines", url });
    const started = await cli(["run", "--issue", "7", "--detach", "--json"]);
    expect(started.exitCode, started.all).toBe(0);
    expect(JSON.parse(started.stdout).prompt).toBe(`Sums are wrong\n\nTwo\nlines\n\nFrom ${url}`);
  });
});
