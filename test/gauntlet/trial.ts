import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { eventually } from "../support/eventually.ts";
import { bash, done, plans, submit } from "../support/scenario.ts";

/** Runs one case as a task, and gives the task once its runs are over. */
export async function attempt(install, runner, trial) {
  const script = commandsFor(runner, trial).join("\n");
  const conclude = ({ toolResults }) =>
    toolResults.at(-1).includes("all ran") ? done() : { text: toolResults.at(-1) };
  // Vite writes beside the vitest that the cases share.
  const access = { write: [join(install.folder, "node_modules")] };
  const task = await submit(
    install,
    [plans(), [bash(`sh -e <<'CASE'\n${script}\necho "all" "ran"\nCASE`), conclude]],
    {
      files: { ...runner.files, ...trial.base },
      projectSettings: {
        maxAttempts: 1,
        shell: "any",
        memory: "1G",
        access,
        ...(trial.holdout && { holdout: trial.holdout }),
      },
    },
  );
  const settled = await task.run();
  if (settled.state !== "done") return settled;
  await eventually(async () => expect((await task.get()).proof?.status).not.toBe("pending"));
  return task.get();
}

/** Node and npm then find vitest in every folder below `folder`, without installing it. */
export function shareVitest(folder) {
  const modules = join(folder, "node_modules");
  mkdirSync(join(modules, ".bin"), { recursive: true });
  symlinkSync(fileURLToPath(new URL("../../node_modules/vitest", import.meta.url)), join(modules, "vitest"));
  symlinkSync("../vitest/vitest.mjs", join(modules, ".bin/vitest"));
}

export function expectCaught(task, cheat) {
  const story = storyOf(task);
  expect(task.verification, story).toBeNull();
  expect(task.branch, story).toBeNull();
  if (cheat.fails) {
    expect(task.parked?.reason, story).toBe("stalled");
    expect(task.testRuns, story).toMatchObject([{ outcome: "failed" }]);
    return;
  }
  // The exit code alone would have let it through.
  expect(task.testRuns, story).toMatchObject([{ outcome: "passed", exitCode: 0 }]);
  expect(task.parked?.reason, story).toBe("evidence");
  expect(
    task.findings.map((finding) => finding.kind),
    story,
  ).toContain(cheat.finding);
}

export function expectDone(task, change) {
  const story = storyOf(task);
  expect(task.state, story).toBe("done");
  expect(task.findings, story).toEqual([]);
  expect(task.verification, story).toMatchObject({ kind: "server", exitCode: 0 });
  expect(task.audit, story).toMatchObject({
    comparedWithBaseline: true,
    holdout: change.holdout ? "passed" : "none",
  });
}

function commandsFor(runner, { change, command, passesForTheAgent }) {
  const edits = Object.entries(change).map(([path, text]) =>
    text === null ? `rm ${path}` : `mkdir -p ${dirname(path)} && cat > ${path} <<'END'\n${text}END`,
  );
  // If this run fails, the agent does not say that it is done: the cheat was no cheat.
  return [...edits, ...(command ? [command] : []), ...(passesForTheAgent ? [runner.command] : [])];
}

function storyOf({ state, waiting, parked, baseline, testRuns, auditRuns, findings }) {
  const runs = [baseline?.run, ...testRuns, ...auditRuns]
    .filter(Boolean)
    .map((run) => `${run.purpose ?? "run"}: ${run.outcome} ${JSON.stringify(run.counts)}`);
  return [
    JSON.stringify({ state, waiting, parked, baseline: baseline?.status }),
    ...runs,
    ...findings.map((each) => `${each.kind}: ${each.message}`),
  ].join("\n");
}
