import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Preview, Shot, ShotReport } from "@shonin/core/api/preview";
import { withPreviewDefaults } from "@shonin/core/project/preview";
import type { PreviewSetting } from "@shonin/core/project/settings";
import { describeRun } from "@shonin/core/verification/excerpt";
import { prepareCheckFolder } from "../check-folder.ts";
import type { StepContext } from "../context.ts";
import { baseShotsStamp } from "../stamp.ts";
import { NothingToSee, whileServing } from "./serve.ts";
import { type Shoot, shoot, shotsFolder } from "./shoot.ts";

type Look = { context: StepContext; setting: Required<PreviewSetting>; slot: number };

/** Photographs the base and the snapshot. Null if the task has no preview, or nothing to show. */
export async function look(context: StepContext, slot: number): Promise<Preview | null> {
  const { commit, settings, machine } = context.task;
  if (settings.preview === false || commit === null || machine.snapshot?.isEmpty) return null;
  const given = { context, setting: withPreviewDefaults(settings.preview), slot };
  const [base, own] = [join(shotsFolder(context), "base"), join(shotsFolder(context), "commit")];

  const baseProblem = await lookAtBase(given, base);
  await context.output.emit({ type: "notice", text: "Looking at the change in a browser." });
  const seen = await photograph(given, commit, { out: own, against: baseProblem === null ? base : null });
  if ("problem" in seen) return { commit, problem: seen.problem, baseProblem, shots: [], findings: [] };

  const { redact } = context.redactor;
  return {
    commit,
    problem: null,
    baseProblem,
    shots: await Promise.all(seen.shots.map((shot) => store(context, shot))),
    findings: seen.findings.map((each) => ({
      ...each,
      message: redact(each.message),
      element: redact(each.element),
    })),
  };
}

/** Gives the reason why it could not. The pictures serve the task's later looks too. */
async function lookAtBase(given: Look, out: string): Promise<string | null> {
  const { task, root, output } = given.context;
  const { setup, build, env, copy } = task.settings;
  const stamp = baseShotsStamp(root);
  const wanted = JSON.stringify([task.base.commit, given.setting, setup, build, env, copy]);
  if ((await stamp.read()) === wanted) return null;

  await stamp.clear();
  await output.emit({ type: "notice", text: "Looking at the base commit in a browser." });
  const seen = await photograph(given, task.base.commit, { out, against: null });
  if ("problem" in seen) return seen.problem;
  await stamp.write(wanted);
  return null;
}

async function photograph(
  { context, setting: { command, paths, viewports }, slot }: Look,
  commit: string,
  folders: Pick<Shoot, "out" | "against">,
): Promise<ShotReport | { problem: string }> {
  const env = { SHONIN_SLOT: String(slot) };
  const unprepared = await prepareCheckFolder(context, commit, { folder: "check", env });
  if (unprepared) return { problem: describeRun(unprepared, 2048) };
  try {
    return await whileServing(context, { command, path: paths[0] ?? "/", env }, (origin) =>
      shoot(context, { urls: paths.map((path) => origin + path), viewports, ...folders }),
    );
  } catch (error) {
    if (error instanceof NothingToSee) return { problem: context.redactor.redact(error.message) };
    throw error;
  }
}

async function store(
  context: StepContext,
  { file, before, difference, ...shot }: ShotReport["shots"][number],
): Promise<Shot> {
  const save = async (path: string): Promise<string> => context.saveArtifact(await readFile(path));
  return {
    ...shot,
    before: before && (await save(before)),
    after: await save(file),
    difference: difference && (await save(difference)),
  };
}
