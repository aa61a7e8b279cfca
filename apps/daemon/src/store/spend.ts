import { accountKey, agentOfDefault, defaultLabel } from "@shonin/core/accounts/key";
import { nameAccount } from "@shonin/core/accounts/wording";
import type { Spend } from "@shonin/core/api/accounts";
import type { Change } from "@shonin/core/api/events";
import type { TaskRecord } from "@shonin/core/task/record";
import { countDistinct, eq, type SQL, sql } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { accounts, projects, spend } from "./schema.ts";

/** In the transaction of the changes, so that each dollar is entered once, under the account of that moment. */
export async function recordSpend(
  tx: Tx,
  before: TaskRecord,
  after: TaskRecord,
  changes: readonly Change[],
): Promise<void> {
  const isCost = changes.some(({ type }) => type === "cost_reported");
  if (!isCost && !changes.some(({ type }) => type === "agent_started")) return;
  const added = isCost ? (after.costUsd ?? 0) - (before.costUsd ?? 0) : null;
  const payer = changes.find((change) => change.type === "cost_reported")?.payer;
  const column = (payer ?? after.agent).billing === "subscription" ? "equivalentUsd" : "costUsd";
  await tx
    .insert(spend)
    .values({
      taskId: after.id,
      project: after.project,
      account: payer?.account ?? accountKey(after.settings),
      [column]: added,
    })
    .onConflictDoUpdate({
      target: [spend.taskId, spend.account],
      set: {
        [column]: added === null ? sql`${spend[column]}` : sql`coalesce(${spend[column]}, 0) + ${added}`,
      },
    });
}

const total = (column: typeof spend.costUsd | typeof spend.equivalentUsd): SQL<number | null> =>
  sql`round(sum(${column})::numeric, 6)::float8`;
const isUnreported = sql`${spend.costUsd} is null and ${spend.equivalentUsd} is null`;
const totals = {
  tasks: countDistinct(spend.taskId),
  unreportedTasks: sql`count(distinct ${spend.taskId}) filter (where ${isUnreported})`.mapWith(Number),
  costUsd: total(spend.costUsd),
  equivalentUsd: total(spend.equivalentUsd),
};

export async function readSpend(db: Db): Promise<Spend> {
  const [named, byAccount, byProject, byBoth] = await Promise.all([
    db.select().from(accounts),
    db
      .select({ key: spend.account, ...totals })
      .from(spend)
      .groupBy(spend.account)
      .orderBy(spend.account),
    db
      .select({ project: { id: projects.id, name: projects.name }, ...totals })
      .from(spend)
      .innerJoin(projects, eq(projects.id, spend.project))
      .groupBy(projects.id)
      .orderBy(projects.name, projects.id),
    db
      .select({ project: spend.project, key: spend.account, ...totals })
      .from(spend)
      .groupBy(spend.project, spend.account)
      .orderBy(spend.account),
  ]);

  function withAccount({ key, ...spent }: (typeof byAccount)[number]): Spend["byAccount"][number] {
    const account = named.find(({ id }) => id === key);
    if (!account)
      return { account: { id: null, name: `${defaultLabel} (${agentOfDefault(key)})` }, ...spent };
    return {
      account: { id: key, name: nameAccount(account) + (account.removedAt ? ", removed" : "") },
      ...spent,
    };
  }

  return {
    byAccount: byAccount.map(withAccount),
    byProject: byProject.map((row) => ({
      ...row,
      accounts: byBoth.flatMap(({ project, ...part }) =>
        project === row.project.id ? withAccount(part) : [],
      ),
    })),
  };
}
