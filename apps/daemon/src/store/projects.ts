import type { Page, Project } from "@shonin/core/api/responses";
import { wellFormed } from "@shonin/core/text/clean";
import { and, asc, eq, gt, or, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { Ambiguous, NotFound } from "./errors.ts";
import { pickByPrefix } from "./ids.ts";
import { projects } from "./schema.ts";

export type StoredProject = Project & { mirror: string | null };

const fields = {
  id: projects.id,
  name: projects.name,
  repo: projects.repo,
  settings: projects.settings,
  mirror: projects.mirror,
};

/** Gives the project that `findTwin` finds in its place, if any. Two requests at once take turns. */
export function insertProject(
  db: Db,
  project: Project & { mirror?: string | null },
  findTwin: (all: StoredProject[]) => StoredProject | undefined = () => undefined,
): Promise<StoredProject | undefined> {
  return db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('shonin projects'))`);
    const twin = findTwin(await listAllProjects(tx));
    if (!twin) await tx.insert(projects).values(wellFormed(project));
    return twin;
  });
}

/** Oldest first. */
export function listAllProjects(db: Db): Promise<StoredProject[]> {
  return db.select(fields).from(projects).orderBy(asc(projects.createdAt), asc(projects.id));
}

/** By its id, its name, or a prefix that only its id has. */
export async function findProject(db: Db, idOrName: string): Promise<StoredProject> {
  const found = await db
    .select(fields)
    .from(projects)
    .where(or(eq(projects.id, idOrName), eq(projects.name, idOrName)));
  const byId = found.find(({ id }) => id === idOrName);
  if (byId) return byId;
  const [project = pickByPrefix(await listAllProjects(db), idOrName), other] = found;
  if (!project)
    throw new NotFound(`There is no project "${idOrName}". List the projects, or register this one.`);
  if (other) throw new Ambiguous(`Both ${project.id} and ${other.id} are named "${idOrName}". Give the id.`);
  return project;
}

export function updateProject(
  db: Db,
  id: string,
  change: (project: StoredProject) => StoredProject,
): Promise<StoredProject> {
  return db.transaction(async (tx) => {
    const [project] = await tx.select(fields).from(projects).where(eq(projects.id, id)).for("no key update");
    if (!project) throw new NotFound(`There is no project "${id}".`);
    const changed = wellFormed(change(project));
    await tx
      .update(projects)
      .set({ name: changed.name, repo: changed.repo, mirror: changed.mirror, settings: changed.settings })
      .where(eq(projects.id, id));
    return changed;
  });
}

/** Oldest first. The cursor is the last id of the page before. */
export async function listProjects(
  db: Db,
  query: { repo?: string; cursor?: string; limit: number },
): Promise<Page<StoredProject>> {
  const { repo, cursor, limit } = query;
  const place = sql`(${projects.createdAt}, ${projects.id})`;
  const cursorPlace = sql`(select created_at, id from ${projects} as last where last.id = ${cursor})`;
  const rows = await db
    .select(fields)
    .from(projects)
    .where(and(repo ? eq(projects.repo, repo) : undefined, cursor ? gt(place, cursorPlace) : undefined))
    .orderBy(asc(projects.createdAt), asc(projects.id))
    .limit(limit + 1);
  return { items: rows.slice(0, limit), next: rows.length > limit ? (rows[limit - 1]?.id ?? null) : null };
}
