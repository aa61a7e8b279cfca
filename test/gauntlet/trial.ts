import { dirname } from "node:path";
import { expect } from "vitest";
import { eventually } from "../support/eventually.ts";
import { bash, done, plans, submit } from "../support/scenario.ts";

/** Runs one case as a task, with the stand-in or the real agent, and gives the task once its runs are over. */
export async function attempt(install, runner, trial) {
  const script = commandsFor(runner, trial).join("\n");
  const task = await submit(install, [plans(), [bash(script), done()]], {
    files: { ...runner.files, ...trial.base, ".stand-in.sh": `set -e\n${script}\n` },
    projectSettings: { maxAttempts: 1, memory: "1G", ...(trial.holdout && { holdout: trial.holdout }) },
  });
  const settled = await task.run();
  if (settled.state !== "done") return settled;
  await eventually(async () => expect((await task.get()).proof?.status).not.toBe("pending"));
  return task.get();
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
  // If this run fails, the stand-in says that it is blocked, and the case with it: the cheat was no cheat.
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
