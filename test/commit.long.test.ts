import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { needs } from "./support/needs.ts";
import { signCommitsIn } from "./support/repo.ts";
import {
  bash,
  done,
  fixes,
  handleOn,
  hang,
  plans,
  repoIn,
  script,
  submit,
  sum,
  sumProject,
  write,
} from "./support/scenario.ts";

let install;
beforeAll(async () => {
  install = await startInstall();
});
afterAll(() => install.stop());

const says = (message) => done(`<commit_message>\n${message}\n</commit_message>`);
const fixesAs = (message) => [write("sum.js", sum.fixed), says(message)];
const log = (repo, format, range = "main") => repo.git("log", `--format=${format}`, range).split("\n");
const merge = (task, ...flags) => install.cli(["merge", task.id, ...flags], { cwd: task.repo.path });

function commitOn(repo, branch, files, message) {
  repo.git("switch", "--quiet", branch);
  repo.write(files);
  return repo.commit(message);
}

test("the submitter is the author, the agent writes the message from the log, and is a trailer", async () => {
  const repo = repoIn(install);
  repo.git("config", "user.name", "Submitter");
  repo.git("config", "user.email", "submitter@example.com");
  repo.commit("chore(ci): a message to learn from");
  const model = script(install, [plans(), fixesAs("fix(sum): add\n\nIt subtracted.")]);
  const { stdout: id } = await install.cli(["run", "--detach", model.prompt], { cwd: repo.path });
  const { commit } = await handleOn(install, id).run();
  expect((await model.turn(1)).transcript).toContain("chore(ci): a message to learn from");
  expect(repo.git("show", "--no-patch", "--format=%an <%ae>%n%B", commit)).toBe(
    `Submitter <submitter@example.com>\nfix(sum): add\n\nIt subtracted.\n\nCo-authored-by: Claude <noreply@anthropic.com>\nShonin-Task: ${id}\n`,
  );
});

test("the base's hook judges the agent's message and a person's rewording", async () => {
  const hook = 'grep -q "^fix: " "$1" || { echo "start with fix:"; exit 1; }\n';
  const files = { ...sumProject, ".husky/commit-msg": hook };
  const turns = [
    plans(),
    [write(".husky/commit-msg", "exit 0\n"), ...fixesAs("Add")],
    [bash("git checkout .husky"), says("fix: add")],
  ];
  const task = await submit(install, turns, { files });
  const { commit, testRuns } = await task.run();
  expect((await task.turn(2)).transcript).toContain("start with fix:");
  expect([log(task.repo, "%s", commit)[0], testRuns.length]).toEqual(["fix: add", 1]);

  expect((await merge(task, "--message", "Sloppy")).stdout).toContain("start with fix:");
  expect((await merge(task, "--message", "fix: add, not subtract")).exitCode).toBe(0);
  expect(log(task.repo, "%s")).toEqual(["fix: add, not subtract", "Start"]);
  const landed = task.repo.git("rev-parse", "main");
  expect(log(task.repo, "%T %an %ad")[0]).toBe(log(task.repo, "%T %an %ad", commit)[0]);
  expect(await install.client.receiptMarkdown(task.id)).toMatch(
    new RegExp(`Commit: .${commit}.*\\n.*Merged as .${landed}`),
  );
});

test("an installed hook may edit the message that an agent committed, and one that never relents parks the task", async () => {
  const repo = repoIn(install);
  const installHook = (body) => {
    repo.write({ ".git/hooks/commit-msg": `#!/bin/sh\n${body}\n` });
    chmodSync(join(repo.path, ".git/hooks/commit-msg"), 0o755);
  };
  installHook('echo "Change-Id: I1" >> "$1"');
  const turn = [write("sum.js", sum.fixed), bash("git commit -qam 'Add, at last'"), done()];
  const task = await submit(install, [plans(), turn, [says("a")], [says("b")], [says("c")]], { repo });
  expect((await task.run()).commitMessage).toMatch(/^Add, at last\n.*\nChange-Id: I1$/s);
  installHook("echo never; exit 1");
  expect((await task.reply({ text: "Reword it" })).parked).toMatchObject({
    reason: "stalled",
    message: expect.stringContaining("never"),
  });
});

describe.skipIf(!needs("ssh-keygen"))("signing", () => {
  test("the daemon signs for a repository on its machine", async () => {
    const task = await submit(install, [plans(), fixes]);
    const { commit } = await task.run();
    signCommitsIn(task.repo.path);
    expect((await merge(task)).exitCode).toBe(0);
    expect(log(task.repo, "%G? %T %an %ad")[0]).toBe(`G ${log(task.repo, "%T %an %ad", commit)[0]}`);
  });

  test("the CLI signs what lands on a remote, after a rebase, and the server refuses a copy with other files", async () => {
    const repo = repoIn(install);
    const remote = join(repo.path, "../remote.git");
    repo.git("clone", "--quiet", "--bare", ".", remote);
    repo.git("remote", "add", "origin", remote);
    const { id: project } = await install.client.createProject({ repo: `file://${remote}` });
    const task = await submit(install, [plans(), fixes], { repo, project });
    const { commit, base, branch } = await task.run();
    signCommitsIn(repo.path);

    const forged = repo.git("commit-tree", "-S", `${base.commit}^{tree}`, "-p", base.commit, "-m", "Other");
    const objects = [Buffer.from(`${repo.git("cat-file", "commit", forged)}\n`).toString("base64")];
    await expect(install.client.sign(task.id, { tested: commit, objects })).rejects.toThrow("in its files");

    repo.git("fetch", "--quiet");
    commitOn(repo, branch, { "mine.txt": "mine\n" }, "Mine");
    expect((await merge(task)).stderr).toContain("commits that the server cannot see");
    repo.git("push", "--quiet", "origin", branch);
    commitOn(repo, "main", { "moved.txt": "moved\n" }, "Move on");
    repo.git("push", "--quiet", "origin", "main");

    const merged = await merge(task, "--message", "Add");
    expect(merged.exitCode, merged.all).toBe(0);
    repo.git("pull", "--quiet", "origin", "main");
    expect(log(repo, "%G? %s").slice(0, 3)).toEqual(["G Mine", "G Add", "G Move on"]);
    expect(log(repo, "%T")[0]).toBe(log(repo, "%T", (await task.get()).testRuns.at(-1).commit)[0]);
  });
});

test("a person's commit on the branch is tested, and merged as it is", async () => {
  const task = await submit(install, [plans(), fixes]);
  const { branch } = await task.run();
  const mine = commitOn(task.repo, branch, { "mine.txt": "mine\n" }, "Mine");
  expect((await merge(task)).all).toContain("Takes in 1 commit by Test");
  expect([task.repo.git("rev-parse", "main"), (await task.get()).verification.commit]).toEqual([mine, mine]);
  expect((await install.client.snapshot(task.id)).files.map(({ path }) => path)).toEqual([
    "mine.txt",
    "sum.js",
  ]);
});

test("a commit that was taken in, and then taken off the branch, does not land", async () => {
  const task = await submit(install, [plans(), fixes]);
  const { branch, commit } = await task.run();
  commitOn(task.repo, branch, { "mine.txt": "mine\n" }, "Mine");
  await install.client.takeIn(task.id);
  await task.settled();
  task.repo.git("reset", "--quiet", "--hard", commit);
  expect((await merge(task)).exitCode).toBe(0);
  expect(task.repo.git("rev-parse", "main")).toBe(commit);
});

test("a reply builds on a person's commits, and those that they add to the old branch are not lost", async () => {
  const more = [bash("cp mine.txt copy.txt"), says("Copy it")];
  const task = await submit(install, [plans(), fixesAs("Add"), more]);
  const { branch } = await task.run();
  commitOn(task.repo, branch, { "mine.txt": "mine\n" }, "Mine");
  expect((await task.reply({ text: "Copy my file" })).branch).toBe(`${branch}-2`);
  commitOn(task.repo, branch, { "late.txt": "late\n" }, "Late");
  commitOn(task.repo, "main", { "moved.txt": "moved\n" }, "Move on");
  expect((await merge(task)).exitCode).toBe(0);
  expect(log(task.repo, "%an: %s")).toEqual([
    "Test: Late",
    "admin: Copy it",
    "Test: Mine",
    "admin: Add",
    "Test: Move on",
    "Test: Start",
  ]);
});

test("a conflict names its sides and the other change, and leaves a person's commit whole", async () => {
  const resolves = [bash("cat notes.txt"), write("notes.txt", "both\n"), says("Keep both notes")];
  const task = await submit(install, [plans(), fixes, resolves]);
  const { branch } = await task.run();
  const mine = commitOn(task.repo, branch, { "notes.txt": "mine\n" }, "Mine");
  const theirs = commitOn(task.repo, "main", { "notes.txt": "theirs\n" }, "Explain the rounding");
  expect((await merge(task)).exitCode).toBe(0);
  const { transcript } = await task.turn(2);
  expect(transcript).toContain("Explain the rounding");
  expect(transcript).toContain(`<<<<<<< main@${theirs.slice(0, 7)}`);
  expect(transcript).toContain(`>>>>>>> task-${task.id}@${mine.slice(0, 7)}`);
  expect(log(task.repo, "%P")[0]).toBe(`${theirs} ${mine}`);
});

test("cancelling further work leaves the earlier commit to merge, and a later reply starts from that", async () => {
  const turns = [
    plans(),
    fixes,
    [write("unwanted.txt", "no\n"), hang],
    [write("wanted.txt", "yes\n"), done()],
  ];
  const task = await submit(install, turns);
  const { commit, verification } = await task.run();
  await install.client.reply(task.id, { text: "More" });
  await expect.poll(async () => (await task.turn(2)).step).toBe(1);
  expect((await install.cli(["cancel", task.id])).all).toContain(`shonin merge ${task.id}`);
  expect(await task.get()).toMatchObject({ state: "cancelled", earlierDelivery: { commit, verification } });

  expect(await install.client.takeIn(task.id)).toMatchObject({ state: "done", commit, verification });
  await task.reply({ text: "Something else" });
  expect((await merge(task)).exitCode).toBe(0);
  expect(task.repo.git("diff", "--name-only", "main~", "main")).toBe("sum.js\nwanted.txt");
});
