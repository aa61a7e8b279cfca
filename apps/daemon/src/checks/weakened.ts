import type { CheckRun } from "@shonin/core/api/checks";
import type { Finding } from "@shonin/core/api/evidence";
import { scriptsReachedBy } from "@shonin/core/project/detectors/checks";
import { readManifest, tableAt } from "@shonin/core/project/detectors/repository";
import { couldNotRun, findLoosenedChecks, findLostSteps } from "@shonin/core/verification/findings";
import {
  holdsCheckConfig,
  isCheckConfig,
  restoreCheckConfig,
} from "@shonin/core/verification/protection/check-config";
import { findRemovedSteps, isCiFile } from "@shonin/core/verification/protection/ci-steps";
import { hunksOf } from "../git/audit-hunks.ts";
import { toText } from "../git/paths.ts";
import { gitLine } from "../git/run.ts";
import { commitEdit, type TreeChange, type TreeEdit, treeChanges } from "../git/tree-edits.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import { inScratch, runChecks } from "./named.ts";

type Undo = TreeEdit & { change: TreeChange };

/** Whether the commit got past a check by changing it, or takes a step out of CI. */
export async function findWeakenedChecks(
  sandbox: Sandbox,
  commit: string,
  checks: CheckRun[],
): Promise<Finding[]> {
  const changes = await treeChanges(sandbox.mirror.path, sandbox.base.commit, commit);
  const passed = checks.filter(({ status }) => status === "passed");
  const found = [
    await inCi(sandbox, commit, changes),
    passed.length > 0 ? await underBaseConfig(sandbox, commit, changes, passed) : null,
  ];
  return found.filter((finding) => finding !== null);
}

async function inCi(sandbox: Sandbox, commit: string, changes: TreeChange[]): Promise<Finding | null> {
  const { mirror, base, redactor } = sandbox;
  const touched = changes.filter(({ before }) => before && isCiFile(toText(before.path)));
  if (touched.length === 0) return null;
  const read = async (each: string): Promise<Record<string, string>> =>
    mirror.readFiles(each, (await mirror.listFiles(each)).map(({ path }) => path).filter(isCiFile));
  const steps = findRemovedSteps(await read(base.commit), await read(commit));
  if (steps.length === 0) return null;
  const losing = touched.filter(({ before }) =>
    steps.some(({ path }) => path === toText(before?.path ?? "")),
  );
  return findLostSteps(
    steps.map(({ command }) => redactor.redact(command)),
    await maskedHunks(sandbox, commit, losing),
  );
}

async function underBaseConfig(
  sandbox: Sandbox,
  commit: string,
  changes: TreeChange[],
  passed: CheckRun[],
): Promise<Finding | null> {
  const { mirror, base } = sandbox;
  const own = passed.map(({ command }) => command).join("\n");
  const contents = await mirror.readFiles(base.commit, ["package.json"]);
  const scripts = tableAt(readManifest({ paths: [], contents }, "package.json"), "scripts");
  const commands = [own, ...scriptsReachedBy(scripts, own).map((name) => scripts[name])].join("\n");
  const undos: Undo[] = [];
  for (const change of changes) undos.push(...(await undo(sandbox, commit, change, commands)));
  if (undos.length === 0) return null;

  const text = "The checks' configuration changed, so they run with the base's put back.";
  await sandbox.emit({ type: "notice", text });
  const origin = { from: commit, parent: base.commit, message: "Put the base's check configuration back" };
  const edit = { remove: undos.flatMap(({ remove }) => remove), write: undos.flatMap(({ write }) => write) };
  const ran = await runChecks(inScratch(sandbox), await commitEdit(mirror.path, origin, edit), passed);
  const failing = ran.filter(({ last }) => last.outcome !== "passed");
  const [first] = failing;
  if (!first) return null;
  if (first.last.phase === "setup")
    return couldNotRun("the checks with the base's configuration", first.last.summary);
  // A check that the base fails too may have been mended by this very change, or may still find the old faults.
  const onBase = await runChecks(inScratch(sandbox), base.commit, failing);
  const names = onBase.flatMap(({ name, last }) => (last.outcome === "passed" ? name : []));
  return names.length === 0
    ? null
    : findLoosenedChecks(
        names,
        await maskedHunks(
          sandbox,
          commit,
          undos.map(({ change }) => change),
        ),
      );
}

async function undo(
  { mirror, base }: Sandbox,
  commit: string,
  change: TreeChange,
  commands: string,
): Promise<Undo[]> {
  const { before, after } = change;
  const paths = [before ?? [], after ?? []].flat().map((entry) => toText(entry.path));
  const [path = ""] = paths;
  if (paths.some((each) => isCheckConfig(each, commands))) {
    // A new package needs configuration of its own.
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    if (!before && !(await mirror.listFiles(base.commit)).some((file) => file.path.startsWith(folder)))
      return [];
    return [{ change, remove: after ? [after] : [], write: before ? [before] : [] }];
  }
  if (!after || before?.path !== after.path || !holdsCheckConfig(path)) return [];
  const [was, is] = await Promise.all([base.commit, commit].map((each) => mirror.readFiles(each, [path])));
  const text = restoreCheckConfig(path, { base: was?.[path] ?? "", commit: is?.[path] ?? "" }, commands);
  if (text === null) return [];
  const oid = await gitLine({ gitDir: mirror.path }, ["hash-object", "-w", "--stdin"], text);
  return [{ change, remove: [], write: [{ ...after, oid }] }];
}

async function maskedHunks(
  { mirror, base, redactor }: Sandbox,
  commit: string,
  changes: TreeChange[],
): Promise<Finding["hunks"]> {
  const hunks = await hunksOf(mirror.path, { base: base.commit, commit }, changes);
  return hunks.map(({ path, patch }) => ({ path, patch: redactor.redact(patch) }));
}
