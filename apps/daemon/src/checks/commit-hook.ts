import { access, constants, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { shellWord } from "@shonin/core/text/shell-word";
import { asTable, readJsonManifest } from "@shonin/core/verification/protection/manifest";
import { localHooksFolder } from "../git/local-config.ts";
import { type CheckFolder, inCheckFolder } from "../workspace/check-folder.ts";
import { reportFile } from "../workspace/report-file.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import { runShell, type ShellRun } from "../workspace/shell.ts";

export const messageFile = ".git/COMMIT_EDITMSG";

const withProjectPrograms = 'PATH="$PWD/node_modules/.bin:$PATH"';

/** The shell command that runs the commit-msg hook on `messageFile`: the one that the base holds, or else the installed one. */
export async function findCommitHook({ mirror, base, settings }: Sandbox): Promise<string | null> {
  if (!settings.commitHook) return null;
  const hooks = await localHooksFolder(mirror);
  const installed = hooks && join(hooks, "commit-msg");
  const programs = [
    installed && relative(mirror.localFolder ?? "", installed),
    ".githooks/commit-msg",
  ].filter((path) => path !== null);
  const files = await mirror.readFiles(base.commit, [".husky/commit-msg", "package.json", ...programs]);

  // Husky runs its hooks with sh, whatever their mode.
  if (".husky/commit-msg" in files) return `${withProjectPrograms} sh -e .husky/commit-msg ${messageFile}`;
  const tracked = programs.find((path) => path in files);
  // Git ignores a hook that is not executable.
  if (tracked) return `hook=${shellWord(`./${tracked}`)}; test ! -x "$hook" || "$hook" ${messageFile}`;
  const line = asTable(readJsonManifest(files["package.json"] ?? null)["simple-git-hooks"])["commit-msg"];
  if (typeof line === "string")
    return `${withProjectPrograms} sh -c ${shellWord(line)} commit-msg ${messageFile}`;

  // Husky installs a stub for every hook, which looks for its script in the person's checkout.
  const isInstalled =
    installed !== null && !installed.includes("/.husky/") && (await isExecutable(installed));
  return isInstalled ? `${shellWord(installed)} ${messageFile}` : null;
}

/** Runs it among the base's files, so the agent's changes to the hook or to its rules have no say. It may edit the message. */
export function runCommitHook(
  sandbox: Sandbox,
  command: string,
  message: string,
): Promise<{ message: string } | { failed: ShellRun }> {
  const runHook = async ({ path: folder, failed }: CheckFolder): ReturnType<typeof runCommitHook> => {
    const file = reportFile(folder, messageFile);
    await file.remove();
    await writeFile(join(folder, messageFile), `${message}\n`, { flag: "wx" });
    const run = await runShell(sandbox, { phase: "hook", command, folder });
    // Mending the base's setup may be the very task, and many hooks need none.
    if (run.outcome !== "passed") return { failed: failed ?? run };
    return { message: (await file.read())?.trim() || message };
  };
  return inCheckFolder(sandbox, sandbox.base.commit, runHook, { skipsBuild: true });
}

async function isExecutable(path: string): Promise<boolean> {
  return access(path, constants.X_OK).then(
    () => true,
    () => false,
  );
}
