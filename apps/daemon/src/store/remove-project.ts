import type { ProjectContents } from "@shonin/core/api/responses";
import { Refusal } from "@shonin/core/task/commands";
import { and, eq, inArray, lt, not, notInArray, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { announcement } from "./notifications.ts";
import type { StoredProject } from "./projects.ts";
import {
  artifacts,
  attachments,
  events,
  jobs,
  projects,
  removals,
  snapshots,
  spend,
  tasks,
  webhooks,
} from "./schema.ts";
import { forgetStats } from "./stats.ts";

export type Removal = typeof removals.$inferSelect;

/** A worker that is away for longer keeps the folders until its disk goes. */
const keptForMs = 90 * 24 * 60 * 60_000;

const isUnfinished = or(
  notInArray(tasks.state, ["done", "cancelled"]),
  sql`${tasks.record} -> 'merge' ->> 'status' = 'pending'`,
);

export async function readContents(db: Db, { id, settings }: StoredProject): Promise<ProjectContents> {
  const own = eq(tasks.project, id);
  const unfinished = await db.select({ id: tasks.id }).from(tasks).where(and(own, isUnfinished)).limit(20);
  const hasWorkOnlyHere = sql`${tasks.state} = 'cancelled' and exists (select from ${snapshots} where ${snapshots.taskId} = ${tasks.id})`;
  return {
    tasks: await db.$count(tasks, own),
    unfinished: unfinished.map((task) => task.id),
    undelivered: await db.$count(tasks, and(own, hasWorkOnlyHere)),
    secrets: Object.keys(settings.env ?? {}).sort(),
    webhooks: await db.$count(webhooks, eq(webhooks.project, id)),
  };
}

/** Removes all that the database holds of a project, and leaves word for each process to clear its disk. */
export function removeProject(db: Db, project: StoredProject, mirror: string): Promise<void> {
  const { id, name } = project;
  return db.transaction(async (tx) => {
    // Tasks first, as a claim locks them. The project's row then keeps a new task from slipping in.
    await tx.select({ id: tasks.id }).from(tasks).where(eq(tasks.project, id)).for("update");
    await tx.select({ id: projects.id }).from(projects).where(eq(projects.id, id)).for("update");
    const { unfinished } = await readContents(tx, project);
    if (unfinished.length > 0)
      throw new Refusal(
        `Project ${name} has unfinished tasks: ${unfinished.join(", ")}. Cancel them, or let them finish.`,
      );

    const own = tx.select({ id: tasks.id }).from(tasks).where(eq(tasks.project, id));
    const attachedWhere = (condition: SQL): SQL =>
      sql`(select jsonb_array_elements(record -> 'attachments') ->> 'id' from ${tasks} where ${condition})`;
    const isOwn = eq(tasks.project, id);
    await tx
      .delete(attachments)
      .where(sql`${attachments.id} in (${attachedWhere(isOwn)} except ${attachedWhere(not(isOwn))})`);
    await forgetStats(tx, id);
    for (const table of [jobs, events, snapshots, artifacts, spend])
      await tx.delete(table).where(inArray(table.taskId, own));
    const removed = await tx.delete(tasks).where(isOwn).returning({ id: tasks.id });
    await tx.delete(webhooks).where(eq(webhooks.project, id));
    await tx.delete(projects).where(eq(projects.id, id));

    await tx.delete(removals).where(lt(removals.removedAt, new Date(Date.now() - keptForMs)));
    await tx.insert(removals).values({ project: id, mirror, tasks: removed.map((task) => task.id) });
    await tx.execute(sql`select ${announcement({ taskId: "", kind: "removal" })}`);
  });
}

export function listRemovals(db: Db): Promise<Removal[]> {
  return db.select().from(removals);
}
