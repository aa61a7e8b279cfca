import { type Claim, Refusal } from "@shonin/core/task/commands";
import type { TaskRecord } from "@shonin/core/task/record";
import { agentSteps } from "@shonin/core/task/states";
import { and, asc, count, eq, gte, isNotNull, isNull, lte, notInArray, or, sql } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { applyCommand } from "./commands.ts";
import { accounts, projects, tasks } from "./schema.ts";

/**
 * The task whose step `worker` should take next. Projects take turns: first the one with the fewest steps
 * running, then the one that was served longest ago. Within a project, the longest wait wins.
 */
export async function pickTask(db: Db, worker: string, except: string[]): Promise<TaskRecord | undefined> {
  const busy = db
    .select({ project: tasks.project, steps: sql<number>`count(*)`.as("steps") })
    .from(tasks)
    .where(isNotNull(tasks.leaseToken))
    .groupBy(tasks.project)
    .as("busy");
  const fullAccounts = db
    .select({ id: accounts.id })
    .from(tasks)
    .innerJoin(accounts, eq(accounts.id, tasks.payer))
    .where(isNotNull(tasks.leaseToken))
    .groupBy(accounts.id)
    .having(gte(count(), accounts.concurrency));
  const running = sql`coalesce(${busy.steps}, 0)`;
  const [row] = await db
    .select({ record: tasks.record })
    .from(tasks)
    .innerJoin(projects, eq(projects.id, tasks.project))
    .leftJoin(busy, eq(busy.project, tasks.project))
    .where(
      and(
        isNotNull(tasks.queuedAt),
        or(isNull(tasks.notBefore), lte(tasks.notBefore, new Date())),
        or(isNull(tasks.worker), eq(tasks.worker, worker)),
        notInArray(tasks.id, except),
        or(isNull(tasks.payer), notInArray(tasks.payer, fullAccounts)),
        sql`coalesce(${running} < (${projects.settings} ->> 'concurrency')::bigint, true)`,
      ),
    )
    .orderBy(running, sql`${projects.servedAt} nulls first`, asc(tasks.queuedAt))
    .limit(1);
  return row?.record;
}

/** Refused if another worker was quicker, or has filled the project's or the account's limit. */
export function claimStep(db: Db, taskId: string, claim: Claim): Promise<TaskRecord> {
  return applyCommand(db, taskId, claim, async (tx, task) => {
    await takeProjectTurn(tx, task);
    await takeAccountPlace(tx, task);
  });
}

/** The project's row stays locked until the claim commits, so two workers cannot both take its last place. */
async function takeProjectTurn(tx: Tx, { project }: TaskRecord): Promise<void> {
  const [row] = await tx
    .update(projects)
    .set({ servedAt: sql`clock_timestamp()` })
    .where(eq(projects.id, project))
    .returning({ settings: projects.settings });
  const limit = row?.settings.concurrency;
  if (!limit) return;
  const running = await tx.$count(tasks, and(eq(tasks.project, project), isNotNull(tasks.leaseToken)));
  if (running >= limit) throw new Refusal(`Project ${project} is running its ${limit} steps.`);
}

/** Locked as the project's row is, and always after it. */
async function takeAccountPlace(tx: Tx, { settings: { account }, machine }: TaskRecord): Promise<void> {
  if (!account || !agentSteps.includes(machine.step)) return;
  const [row] = await tx
    .select({ limit: accounts.concurrency })
    .from(accounts)
    .where(eq(accounts.id, account))
    .for("no key update");
  const running = await tx.$count(tasks, and(eq(tasks.payer, account), isNotNull(tasks.leaseToken)));
  if (row && running >= row.limit)
    throw new Refusal(`Account ${account} is running its ${row.limit} agents.`);
}
