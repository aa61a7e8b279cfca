import { chmodSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gitIn, makeProject, readFolder, startTask } from "./testing/project.ts";

function touch(folder: string) {
  for (const path of Object.keys(readFolder(folder))) utimesSync(join(folder, path), 1, 1);
}

test("files that do not convert back to their blob stay out of the diff, and do not stop a merge", async () => {
  const crlf = "a\r\nb\r\n";
  const utf16 = Buffer.from("\ufeffa\n", "utf16le");
  const project = makeProject({
    crlf,
    edited: crlf,
    run: crlf,
    id: "$Id: old $\n",
    utf16,
    stamped: "s\n",
    plain: crlf,
  });
  const { repo } = project;
  const rules =
    "crlf text\nedited text\nrun eol=lf\nid ident\nutf16 working-tree-encoding=UTF-16\nstamped filter=stamp\n";
  repo.write({ ".gitattributes": rules });
  repo.git("add", ".gitattributes");
  repo.git("commit", "-m", "Rules");
  repo.git("config", "filter.stamp.smudge", "cat; echo $$");
  repo.git("config", "filter.stamp.clean", "cat");
  const { agent, base, mirror, workspace, write, snapshot, changed } = await startTask(project);
  expect(readFolder(agent).stamped).toMatch(/^s\n\d+\n$/);
  expect(gitIn(agent, "status", "--short")).toBe("");
  touch(agent);
  await workspace.recordSetup();
  expect((await snapshot()).isEmpty).toBe(true);

  write({ ".gitattributes": `${rules}plain text\n`, edited: `${crlf}c\r\n` });
  chmodSync(join(agent, "run"), 0o755);
  touch(agent);
  expect(await changed()).toEqual(["modified .gitattributes", "modified edited", "modified run"]);
  const { commit } = await snapshot();
  expect(await mirror.readFiles(commit, ["edited", "run"])).toEqual({ edited: "a\nb\nc\n", run: crlf });

  const landing = { branch: "main", from: base, commit };
  repo.write({ run: "mine\r\n" });
  touch(repo.path);
  const before = readFolder(repo.path);
  expect(await mirror.land(landing)).toMatch(/not committed:\n {2}run\n/);
  expect(readFolder(repo.path)).toEqual(before);
  repo.write({ run: crlf });
  expect(await mirror.land(landing)).toBeNull();
  expect(readFileSync(join(repo.path, "edited"), "utf8")).toBe("a\nb\nc\n");
});
