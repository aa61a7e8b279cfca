import { join } from "node:path";
import { expect, test } from "vitest";
import { openMirror } from "./mirror.ts";
import { rebase } from "./rebase.ts";
import { gitIn, makeProject, readFolder, startTask, writeFiles } from "./testing/project.ts";

test.each([
  "--filter=blob:none",
  "--filter=tree:0 --sparse",
  "--filter=blob:none --depth=2",
  "--filter=tree:0 --depth=2",
])("a clone with %s goes from its folders to a merge, without its history's files", async (options) => {
  const { repo, home } = makeProject({ a: "ancient", "dir/b": "b" });
  repo.git("config", "uploadpack.allowFilter", "true");
  const ancient = repo.git("rev-parse", "HEAD:a");
  repo.commit("Second");
  repo.git("tag", "-a", "v1", "-m", "v1");
  repo.write({ a: "1" });
  repo.commit("Third");
  const clone = join(home, "clone");
  gitIn(home, "clone", ...options.split(" "), `file://${repo.path}`, clone);
  const task = await startTask({ repo, home, mirror: openMirror(join(home, "one"), clone) });
  const { agent, base, mirror, workspace } = task;
  expect(readFolder(agent)).toEqual({ a: "1", "dir/b": "b" });
  const commit = await task.commitFiles({ a: "2", "dir/c": "c" });
  await workspace.checkout(commit);
  expect(gitIn(task.check, "diff", "--name-only", "main")).toBe("a\ndir/c");
  gitIn(agent, "commit", "-am", "Mine");

  const other = openMirror(join(home, "two"), clone);
  await other.fetch();
  expect(await other.has(base)).toBe(true);
  await other.unbundle(await mirror.bundle(base, commit), "t");
  expect(await other.diffText(base, commit, 1000)).toContain("-1");
  await other.deliver({ branch: "shonin/x", commit, pushed: null });
  writeFiles(clone, { later: "l" });
  gitIn(clone, "add", "later");
  gitIn(clone, "commit", "-m", "Later");
  const { commit: onto } = await other.resolveBase();
  const rebased = await rebase(other.path, {
    base,
    commit,
    onto: { ref: "main", commit: onto },
    name: "task",
    isReplaceable: true,
    tick: null,
  });
  expect(await other.land({ branch: "main", from: onto, commit: rebased?.commit ?? "" })).toBeNull();
  expect(readFolder(clone)).toMatchObject({ a: "2", later: "l" });
  for (const folder of [clone, mirror.path, other.path])
    expect(gitIn(folder, "cat-file", "--batch-check", "--batch-all-objects")).not.toContain(ancient);
});
