import { execFileSync } from "node:child_process";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openMirror } from "../apps/daemon/src/git/mirror.ts";
import { IDENTITY } from "../apps/daemon/src/git/run.ts";
import { openWorkspace } from "../apps/daemon/src/git/workspace.ts";
import { temporaryFolder } from "./support/daemon.ts";
import type { Figure } from "./support/figure.ts";
import { git } from "./support/repo.ts";
import { against, timeInTurns } from "./support/turns.ts";

const FILES = 100_000;
const ROUNDS = 9;

export async function* measure(): AsyncIterable<Figure> {
  const folder = temporaryFolder();
  try {
    const mirror = openMirror(join(folder, "mirror.git"), importRepo(folder));
    await mirror.fetch();
    const { commit: base } = await mirror.resolveBase();
    const workspace = openWorkspace(mirror, join(folder, "task"), base);
    await workspace.ensureAgentFolder();
    let previous: string | null = null;
    const works = {
      status: () => git(workspace.agentFolder, "status", "--porcelain"),
      async snapshot(): Promise<void> {
        appendFileSync(join(workspace.agentFolder, pathOf(FILES / 2)), "One more line.\n");
        const { commit } = await workspace.snapshot({
          message: "Add a line",
          author: IDENTITY,
          parents: [base],
          copy: [],
          previous,
        });
        if (commit === previous) throw new Error("Expected the snapshot to hold the new line.");
        await mirror.bundle(base, commit);
        previous = commit;
      },
    };
    // Git reads every file that is as new as its index, until it has written that index a second later.
    await sleep(1000);
    await timeInTurns(1, works);
    const { status, snapshot } = await timeInTurns(ROUNDS, works);
    yield {
      label: "one line among 100,000 files",
      unit: " times git status",
      under: 3,
      ...against(snapshot, status),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Straight into a pack, since writing and adding this many files takes minutes. */
function importRepo(folder: string): string {
  const repo = join(folder, "repo.git");
  git(folder, "init", "--quiet", "--bare", "--initial-branch=main", repo);
  const files = Array.from(
    { length: FILES },
    (_, n) => `M 644 inline ${pathOf(n)}\ndata <<END\nFile ${n}\nEND\n`,
  );
  const input = `commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n${files.join("")}`;
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo, input, env: { PATH: process.env.PATH } });
  return repo;
}

function pathOf(n: number): string {
  return `package-${Math.floor(n / 2500)}/module-${Math.floor(n / 50)}/file-${n}.txt`;
}
