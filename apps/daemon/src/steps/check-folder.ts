import { dependencyFolders, isSetupInput } from "@shonin/core/project/dependencies";
import type { StepContext } from "./context.ts";
import { runShell, type ShellRun } from "./shell.ts";
import { setupStamp } from "./stamp.ts";

/** Runs setup, the build and `test` on exactly `commit`, in a folder where no agent works. Gives the run that ended it. */
export async function testCommit(
  context: StepContext,
  commit: string,
  test: string,
  slot: number,
): Promise<ShellRun> {
  const { workspace, task } = context;
  const { setup, build, copy } = task.settings;
  const spared = { keep: dependencyFolders, copy };
  const inFolder = { folder: "check", env: { SHONIN_SLOT: String(slot) } } as const;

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
  return runShell(context, { phase: "test", command: test, ...inFolder });
}
