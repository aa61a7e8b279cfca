import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { makeRepo } from "../../../../test/support/repo.ts";
import { hasCommit } from "./objects.ts";

it("forgets a commit that it has seen once the repository is gone, or made anew", async () => {
  const repo = makeRepo({ "a.txt": "a\n" });
  onTestFinished(repo.remove);
  const [gitDir, commit] = [join(repo.path, ".git"), repo.git("rev-parse", "HEAD")];
  expect(await hasCommit(gitDir, commit)).toBe(true);
  rmSync(gitDir, { recursive: true });
  expect(await hasCommit(gitDir, commit)).toBe(false);
  repo.git("init", "--quiet");
  expect(await hasCommit(gitDir, commit)).toBe(false);
});
