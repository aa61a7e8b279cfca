import { join } from "node:path";
import { expect, test } from "vitest";
import { readFolder, startTask, writeScript } from "./testing/project.ts";

const branch = "shonin/t1-日付";

async function deliveredOnce() {
  const task = await startTask();
  const first = await task.commitFiles({ b: "1" });
  const second = await task.commitFiles({ b: "2" });
  expect(await task.mirror.deliver({ branch, commit: first, pushed: null })).toEqual({ branch });
  const deliver = () => task.mirror.deliver({ branch, commit: second, pushed: { branch, commits: [first] } });
  return { ...task, first, second, deliver, tip: (name: string) => task.repo.git("rev-parse", name) };
}

test("replaces its own commit, and can be repeated", async () => {
  const { deliver, tip, second } = await deliveredOnce();
  expect([await deliver(), await deliver()]).toEqual([{ branch }, { branch }]);
  expect(tip(branch)).toBe(second);
});

test("leaves a branch that someone moved, and then stays on the new one", async () => {
  const task = await deliveredOnce();
  task.repo.git("branch", "--force", branch, task.base);
  const pushed = { ...(await task.deliver()), commits: [task.second] };
  expect(pushed.branch).toBe(`${branch}-2`);
  expect(task.tip(branch)).toBe(task.base);
  task.repo.git("branch", "-D", branch);
  expect(await task.deliver()).toEqual({ branch: pushed.branch });
  const commit = await task.commitFiles({ b: "3" });
  expect(await task.mirror.deliver({ branch, commit, pushed })).toEqual({ branch: pushed.branch });
});

test("never takes over a branch that it did not push", async () => {
  const { mirror, second } = await deliveredOnce();
  expect(await mirror.deliver({ branch, commit: second, pushed: null })).toEqual({ branch: `${branch}-2` });
});

test.each(["checkout", "worktree"])("never moves a branch that a %s holds", async (kind) => {
  const { repo, home, deliver, tip, first } = await deliveredOnce();
  repo.git("config", "receive.denyCurrentBranch", "updateInstead");
  const folder = kind === "checkout" ? repo.path : join(home, "linked");
  repo.git(...(kind === "checkout" ? ["checkout"] : ["worktree", "add", folder]), branch);
  expect(await deliver()).toEqual({ branch: `${branch}-2` });
  expect(tip(branch)).toBe(first);
  expect(readFolder(folder).b).toBe("1");
});

test("a refusal carries the repository's words", async () => {
  const { repo, deliver } = await deliveredOnce();
  writeScript(join(repo.path, ".git/hooks/pre-receive"), "echo 'Frozen for the release'; exit 1");
  await expect(deliver()).rejects.toThrow(/refused the branch.*Frozen for the release.*hook declined/s);
});
