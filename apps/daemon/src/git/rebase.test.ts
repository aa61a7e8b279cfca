import { expect, test } from "vitest";
import { findDropped, rebase } from "./rebase.ts";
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

test("names a conflict that has no markers, and finds it again while the target's side stands", async () => {
  const all = (text: string) => ({ 'a "b".png': `\0${text}`, "c.png": `\0${text}`, gone: text, text });
  const sides = { ours: { ...all("ours"), gone: null }, theirs: all("theirs") };
  const { mirror, rebased, onto, commit, commitOn } = await conflicting(all("base"), sides);
  const { paths, report } = rebased.conflicts;
  expect(report).toContain('a "b".png, c.png, gone');
  for (const side of [commit, onto.commit]) expect(report).toContain(`git cat-file --filters ${side}:PATH`);

  // The agent saw both sides of the text, so choosing the target's drops nothing unseen.
  const resolved = await commitOn("resolved", onto.commit, { "c.png": "\0ours" });
  const conflict = { onto: onto.commit, rebased: rebased.commit, paths };
  expect(await findDropped(mirror.path, conflict, resolved)).toEqual(['a "b".png', "gone"]);
});
