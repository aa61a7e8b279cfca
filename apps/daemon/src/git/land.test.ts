import { join } from "node:path";
import { expect, test } from "vitest";
import { openMirror } from "./mirror.ts";
import { gitIn, makeProject, readFolder, startTask } from "./testing/project.ts";

test.each([
  ["a submodule", (url: string) => ["-c", "protocol.file.allow=always", "submodule", "add", url, "inner"]],
  ["a clone with a separate git directory", (url: string) => ["clone", "--separate-git-dir=g", url, "inner"]],
])("fast-forwards the checkout of %s", async (_, command) => {
  const { repo, home } = makeProject();
  const outer = makeProject().repo;
  outer.git(...command(repo.path));
  const inner = join(outer.path, "inner");
  const { mirror, base, commitFiles } = await startTask({
    repo,
    home,
    mirror: openMirror(join(home, "m"), inner),
  });
  const commit = await commitFiles({ "a.txt": "b\n" });
  expect(await mirror.land({ branch: "main", from: base, commit })).toBeNull();
  expect([gitIn(inner, "rev-parse", "main"), readFolder(inner)["a.txt"]]).toEqual([commit, "b\n"]);
});
