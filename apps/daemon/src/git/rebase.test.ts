import { expect, test } from "vitest";
import { rebase } from "./rebase.ts";
import { makeProject } from "./testing/project.ts";

type Files = Record<string, string | null>;

/** `release` parts from `main` before the base. The task is one commit of a person's on the base. */
async function conflicting(start: Files, { ours, theirs }: Record<"ours" | "theirs", Files>, ref = "main") {
  const { repo, mirror } = makeProject(start);
  async function commitOn(branch: string, from: string, files: Files) {
    repo.git("switch", "--quiet", "--force-create", branch, from);
    repo.write(files);
    return (await mirror.resolveBase(repo.commit(`On ${branch}`))).commit;
  }
  repo.git("branch", "release");
  const base = await commitOn("main", "main", { "only-on-main": "1" });
  const commit = await commitOn("task", base, ours);
  const onto = { ref, commit: await commitOn(ref, ref, theirs) };
  const request = { base, commit, onto, name: "task", isReplaceable: false, tick: null };
  return { mirror, commit, onto, commitOn, rebased: await rebase(mirror.path, request) };
}

test("keeps a person's commits under a merge commit only where the target has their base", async () => {
  const sides = { ours: { a: "ours\n" }, theirs: { a: "theirs\n" } };
  const { rebased, onto, commit } = await conflicting({ a: "a\n" }, sides);
  expect(rebased).toMatchObject({ parents: [onto.commit, commit] });
  expect((await conflicting({ a: "a\n" }, sides, "release")).rebased).toBe("stuck");
});
