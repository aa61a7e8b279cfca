import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { standInBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { eventually } from "./support/eventually.ts";
import { repoIn, submit } from "./support/scenario.ts";

const files = { ".stand-in.sh": "echo more >> notes.txt\n", "shonin.toml": 'test = "true"\n' };

test("a backup restores a task whose base was amended and collected after it was made", async () => {
  const install = await startInstall({ agent: standInBin });
  onTestFinished(install.stop);
  const repo = repoIn(install, files);
  repo.write({ "typo.txt": "teh\n" });
  const base = repo.commit("With a typo");
  const task = await submit(install, [], { repo });
  const { id, branch } = await task.run();
  expect((await install.cli(["backup", "backup"])).all).toContain("Saved 1 task");

  await install.kill("SIGINT");
  rmSync(install.home, { recursive: true });
  repo.git("branch", "--delete", "--force", branch);
  repo.write({ "typo.txt": "the\n" });
  repo.git("commit", "--quiet", "--all", "--amend", "--message", "Without");
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("gc", "--quiet", "--prune=now");
  expect(() => repo.git("cat-file", "-e", base)).toThrow();
  expect((await install.cli(["restore", "backup"])).all).toContain("Restored 1 task");
  await install.start();

  expect((await install.cli(["diff", id])).stdout).toContain("+more");
  const checkout = (cwd) => install.cli(["checkout", id, "-b", "try", "--dir", "../try"], { cwd });
  expect((await checkout(repoIn(install).path)).stderr).toContain("a clone of the task's repository");
  expect((await checkout(repo.path)).all).toContain("Made a worktree");
  expect(readFileSync(join(repo.path, "../try/typo.txt"), "utf8")).toBe("teh\n");

  expect(await task.reply({ text: "More" })).toMatchObject({ state: "done" });
  await install.client.merge(id);
  await eventually(async () => expect((await task.get()).merge).toMatchObject({ status: "merged" }));
  expect(repo.git("show", "main:typo.txt", "main:notes.txt")).toBe("the\nmore\nmore");
});
