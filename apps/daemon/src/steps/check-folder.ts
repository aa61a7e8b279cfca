import { dependencyFolders, isSetupInput } from "@shonin/core/project/dependencies";
import { runShell, type ShellCommand, type ShellRun } from "./shell.ts";
import type { Site } from "./site.ts";
import { setupStamp } from "./stamp.ts";

/** Resets the check folder to exactly `commit`, then runs setup and the build. Gives the run that failed, if one did. */
export async function prepareCheckFolder(
  context: Site,
  commit: string,
  inFolder: Pick<ShellCommand, "folder" | "env">,
): Promise<ShellRun | null> {
  const { workspace, task } = context;
  const { setup, build, copy } = task.settings;
  const spared = { keep: dependencyFolders, copy };

  await workspace.checkout(commit, spared);
  await workspace.copyFiles(copy, workspace.checkFolder);

  if (setup !== false) {
    const stamp = setupStamp(context.root, "check");
    const inputs = (await context.mirror.listFiles(commit)).filter(
      ({ path }) => isSetupInput(path) || setup.includes(path),
    );
    const wanted = JSON.stringify({ setup, inputs, copy, env: task.settings.env });
    if ((await stamp.read()) !== wanted) {
      await stamp.clear();
      const run = await runShell(context, { phase: "setup", command: setup, ...inFolder });
      if (run.outcome !== "passed") return run;
      // What setup makes outside the dependency folders is cleaned away, so such a setup runs every time.
      const { hasStrays } = await workspace.resetTracked(commit, spared);
      if (!hasStrays) await stamp.write(wanted);
    }
  }
  if (build !== false) {
    const run = await runShell(context, { phase: "build", command: build, ...inFolder });
    if (run.outcome !== "passed") return run;
  }
  return null;
}
