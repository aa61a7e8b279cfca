import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startInstall } from "./support/daemon.ts";
import { needs } from "./support/needs.ts";
import { bash, done, plans, repoIn, submit } from "./support/scenario.ts";

describe.skipIf(!needs("git-crypt", "git-lfs"))(
  "a repository with git-crypt, Git LFS and a submodule",
  () => {
    let install;
    beforeAll(async () => {
      install = await startInstall();
    });
    afterAll(() => install.stop());

    test("looks the same to the agent and the tests, and is merged through its filters", async () => {
      const check =
        "grep -qx oldnew secrets/new && grep -qx biglib new.bin && test -f lib/l && ! git diff --quiet main";
      const repo = repoIn(install, { "shonin.toml": `test = "${check}"\n` });
      repo.git("crypt", "init");
      repo.git("lfs", "install", "--local", "--skip-repo");
      repo.git(
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        repoIn(install, { l: "lib" }).path,
        "lib",
      );
      const rules = "secrets/** filter=git-crypt\n*.bin filter=lfs -text\n";
      repo.write({ ".gitattributes": rules, "secrets/old": "old", "old.bin": "big" });
      repo.commit("Filters");
      const work = [
        "rm old.bin secrets/old && git checkout . && git diff --quiet origin/main",
        "echo $(cat secrets/old)new > secrets/new && cat old.bin lib/l > new.bin",
      ];
      const task = await submit(install, [plans(), [bash(work.join(" && ")), done()]], { repo });
      expect(await task.run()).toMatchObject({ state: "done", parked: null });
      const merged = await install.cli(["merge", task.id]);
      expect(merged.exitCode, merged.all).toBe(0);
      expect(repo.git("show", "main:secrets/new")).toContain("GITCRYPT");
      expect(repo.git("show", "main:new.bin")).toContain("oid sha256:");
      expect(readFileSync(join(repo.path, "new.bin"), "utf8")).toBe("biglib");
      expect(repo.git("status", "--short")).toBe("");
    });
  },
);
