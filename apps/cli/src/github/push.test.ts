import { ApiError } from "@shonin/client/request";
import { expect, onTestFinished, test } from "vitest";
import { makeRepo } from "../../../../test/support/repo.ts";
import { pushCommit } from "./push.ts";

test("pushes over a reviewer's commit only once the tested commit holds it", async () => {
  const [repo, origin] = [makeRepo(), makeRepo()];
  for (const each of [repo, origin]) onTestFinished(each.remove);
  const client = { snapshot: () => Promise.reject(new ApiError(404, "No such snapshot")) };
  const remote = { root: repo.path, name: "origin", address: origin.path };
  const push = (commit: string) =>
    pushCommit(client, remote, { id: "t1", branch: "task", commit, tested: commit });
  const before = repo.commit("The task's");
  repo.git("push", "--quiet", origin.path, `${repo.commit("A reviewer's")}:refs/heads/task`);

  await expect(push(before)).rejects.toThrow("which task t1 did not make");
  const after = repo.commit("The person's");
  await push(after);
  expect(origin.git("rev-parse", "task")).toBe(after);
});
