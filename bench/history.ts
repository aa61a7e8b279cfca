// Counts what the audit's static rules find in real history: npx tsx bench/history.ts COUNT GIT_DIR…
// It runs no tests, so no doubt is settled, and every hit is for a person to read.
import { resolve } from "node:path";
import { findRemovedSteps, isCiFile } from "@shonin/core/verification/protection/ci-steps";
import { inspectCommit } from "../apps/daemon/src/checks/suspects.ts";
import { GitError } from "../apps/daemon/src/git/errors.ts";
import { listTree, readFiles } from "../apps/daemon/src/git/objects.ts";
import { gitLine } from "../apps/daemon/src/git/run.ts";
import { textOf } from "../apps/daemon/src/syntax/fitted/terms.ts";
import { languageOf } from "../apps/daemon/src/syntax/languages.ts";

const [count = "", ...gitDirs] = process.argv.slice(2);
if (!/^\d+$/.test(count) || gitDirs.length === 0) {
  console.error("Expected a number of commits and one or more git folders, such as: 100 ../flask/.git");
  process.exit(2);
}
for (const gitDir of gitDirs) await measure(resolve(gitDir));

/** The newest commits of the main line that change parsed code or CI. A merge counts as one change. */
async function measure(gitDir: string): Promise<void> {
  const args = [
    "log",
    "--first-parent",
    "-m",
    "--name-only",
    "--no-renames",
    "--format=%x00%H %P",
    "-n",
    "5000",
  ];
  const commits = (await gitLine({ gitDir }, args))
    .split("\0")
    .map((entry) => entry.split("\n"))
    .map(([ids = "", ...paths]) => ({ ids: ids.split(" "), paths }))
    .filter(({ ids, paths }) => ids[1] && paths.some((path) => languageOf(path) || isCiFile(path)))
    .slice(0, Number(count));
  const tally = { commits: 0, withSource: 0, fitted: 0, withCi: 0, lostSteps: 0, slowestMs: 0 };
  for (const { ids, paths } of commits) {
    const [commit = "", base = ""] = ids;
    const start = performance.now();
    const settings = { test: false as const, protect: [] };
    const inspection = await inspectCommit(gitDir, { base, commit, settings }).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      console.log(`${commit.slice(0, 10)} is not counted: ${error.message}`);
    });
    if (!inspection) continue;
    const { suspects, sources } = inspection;
    tally.commits += 1;
    tally.slowestMs = Math.max(tally.slowestMs, Math.round(performance.now() - start));
    tally.withSource += Number(sources.length > 0);
    tally.fitted += Number(suspects.length > 0);
    for (const { trick, at, example } of suspects.slice(0, 2)) {
      const code = [at, example ?? []]
        .flat()
        .map((term) => `${term.file.path}: ${JSON.stringify(textOf(term).slice(0, 160))}`);
      console.log(`${commit.slice(0, 10)} fitted_to_tests (${trick}) ${code.join(" beside ")}`);
    }
    if (!paths.some(isCiFile)) continue;
    const steps = findRemovedSteps(await readCi(gitDir, base), await readCi(gitDir, commit));
    tally.withCi += 1;
    tally.lostSteps += Number(steps.length > 0);
    if (steps.length > 0)
      console.log(
        `${commit.slice(0, 10)} checks_weakened ${JSON.stringify(steps.map(({ command }) => command))}`,
      );
  }
  console.log(gitDir, JSON.stringify(tally));
}

async function readCi(gitDir: string, commit: string): Promise<Record<string, string>> {
  return readFiles(gitDir, commit, (await listTree(gitDir, commit)).map(({ path }) => path).filter(isCiFile));
}
