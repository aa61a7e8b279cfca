import { randomBytes } from "node:crypto";
import { realpathSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { CreateProject } from "@shonin/core/api/requests";
import { hidden } from "@shonin/core/secrets/hidden";
import { withoutCredentials } from "@shonin/core/secrets/urls";
import { Refusal } from "@shonin/core/task/commands";
import { changeAccount } from "../../accounts/choose.ts";
import { removeLargeTree } from "../../git/disk.ts";
import { landmarksOf } from "../../git/history.ts";
import { hasCommit } from "../../git/objects.ts";
import { mirrorNameOf } from "../../repositories.ts";
import type { Runtime } from "../../runtime.ts";
import { newId } from "../../store/ids.ts";
import { insertProject, listAllProjects, type StoredProject } from "../../store/projects.ts";
import { listRemovals } from "../../store/remove-project.ts";
import { listTasks } from "../../store/tasks.ts";
import { HttpProblem } from "../problems.ts";

/** A repository gets a second project only under a name of its own. */
export async function addProject(
  runtime: Runtime,
  request: CreateProject,
): Promise<{ project: StoredProject; isNew: boolean }> {
  const { db, repositories } = runtime;
  const repo = normalise(request.repo);
  const { name = nameOf(repo) } = request;
  const settings = await changeAccount(db, request.settings ?? {}, {});
  const project = { id: newId(), name, repo, settings, mirror: await chooseMirror(runtime, repo) };
  await repositories.mirrorOf(project).fetch();

  const isTwin = (other: StoredProject): boolean =>
    identify(other.repo) === identify(repo) && (request.name === undefined || other.name === name);
  const twin = await insertProject(db, project, (all) => all.find(isTwin));
  if (!twin) return { project, isNew: true };
  if (Object.keys(settings).length === 0 || isDeepStrictEqual(twin.settings, settings))
    return { project: twin, isNew: false };
  throw new Refusal(
    `That repository is project ${twin.name} (${twin.id}) already, with other settings. Change those, or give a second project a name of its own.`,
  );
}

/** Where the project would be after a move. It keeps its mirror, whose objects its tasks' folders borrow. */
export async function checkMove(
  { repositories }: Runtime,
  project: StoredProject,
  to: string,
): Promise<Pick<StoredProject, "repo" | "mirror">> {
  const repo = normalise(to);
  const trial = repositories.mirrorOf({ repo, mirror: newMirrorName() });
  try {
    await trial.fetch();
    const known = await landmarksOf(repositories.mirrorOf(project).path);
    const found = await Promise.all(known.map((commit) => hasCommit(trial.path, commit)));
    if (known.length > 0 && !found.includes(true))
      throw new HttpProblem(
        422,
        `${withoutCredentials(repo)} shares no history with project ${project.name}. Add it as a new project.`,
      );
  } finally {
    await removeLargeTree(trial.path);
  }
  return { repo, mirror: mirrorNameOf(project) };
}

/** Sends on the tasks that parked because the repository was not at its old place. */
export async function resumeStranded(
  { db, dispatcher }: Runtime,
  { id, repo }: StoredProject,
  by: string,
): Promise<void> {
  const { items } = await listTasks(db, { states: ["needs_human"], project: id, limit: 1000 });
  for (const { id: task, parked } of items) {
    const isStranded =
      (parked?.reason === "setup" || parked?.reason === "delivery") &&
      parked.message.includes(withoutCredentials(repo));
    if (!isStranded) continue;
    await dispatcher.dispatch(task, { type: "reply", parkId: parked.id, by }).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
  }
}

/** The usual name may be that of a project which has moved away, or of one whose mirror is being removed. */
async function chooseMirror({ db }: Runtime, repo: string): Promise<string | null> {
  const [all, removals] = await Promise.all([listAllProjects(db), listRemovals(db)]);
  const sibling = all.find((project) => project.repo === repo);
  if (sibling) return sibling.mirror;
  const taken = [...all.map(mirrorNameOf), ...removals.map(({ mirror }) => mirror)];
  return taken.includes(mirrorNameOf({ repo })) ? newMirrorName() : null;
}

function newMirrorName(): string {
  return randomBytes(8).toString("hex");
}

function normalise(repo: string): string {
  if (isAbsolute(repo)) return resolve(repo);
  if (repo.includes(hidden))
    throw new HttpProblem(
      400,
      `That URL has "${hidden}" in place of its credential. Type the credential again.`,
    );
  if (repo.includes(":")) return repo;
  throw new HttpProblem(400, `repo must be an absolute path or a git URL; got "${repo}".`);
}

function identify(repo: string): string {
  if (!isAbsolute(repo)) return repo.replace(/\/*(\.git)?\/*$/, "");
  try {
    return realpathSync(repo).replace(/\/\.git$/, "");
  } catch {
    return resolve(repo);
  }
}

function nameOf(repo: string): string {
  return (
    withoutCredentials(repo)
      .replace(/(?<=:\/\/.*)[?#].*/, "")
      .replace(/\/?(\.git)?\/*$/, "")
      .split(/[/:@]/)
      .at(-1) || "project"
  );
}
