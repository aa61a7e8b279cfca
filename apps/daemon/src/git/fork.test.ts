import { expect, test } from "vitest";
import { findBase, findFork } from "./fork.ts";
import { makeProject } from "./testing/project.ts";

test("a teammate's commit that was pulled into the task's branch never counts as the task's", async () => {
  const { repo, home, mirror } = makeProject();
  const base = await mirror.resolveBase();
  repo.git("branch", "release");
  repo.git("clone", "--quiet", "--bare", ".", `${home}/origin`);
  repo.git("remote", "add", "origin", `${home}/origin`);
  repo.git("switch", "--quiet", "--detach");
  const published = repo.commit("A teammate's");
  repo.git("push", "--quiet", "origin", "HEAD:main");
  repo.git("switch", "--quiet", "--create", "task", "main");
  repo.write({ work: "w" });
  repo.commit("The task's");
  repo.git("push", "--quiet", "origin", "task");
  const edited = async () => ({ branch: "task", tip: (await mirror.resolveBase("task")).commit, base });
  const forkFrom = async (ref: string) => findFork(mirror, await edited(), ref);
  expect(await forkFrom("main")).toEqual(base);

  repo.git("pull", "--quiet", "--rebase", "origin", "main");
  await expect(forkFrom("main")).rejects.toThrow("Update main first");
  expect(await forkFrom("origin/main")).toEqual({ ref: "origin/main", commit: published });

  repo.git("branch", "--force", "main", "origin/main");
  for (const ref of ["main", "release"]) {
    const forks = { target: await forkFrom(ref), origin: await forkFrom("main") };
    expect(await findBase(mirror, await edited(), forks)).toEqual({ ref: "main", commit: published });
  }
});
