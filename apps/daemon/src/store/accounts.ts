import { describeOrigin, nameAccount } from "@shonin/core/accounts/wording";
import type { Account } from "@shonin/core/api/accounts";
import { Refusal } from "@shonin/core/task/commands";
import { wellFormed } from "@shonin/core/text/clean";
import { and, asc, eq, isNull, notInArray, or, sql } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { Ambiguous, NotFound } from "./errors.ts";
import { pickByPrefix } from "./ids.ts";
import { accounts, projects, tasks } from "./schema.ts";

export type StoredAccount = typeof accounts.$inferSelect;

const isPresent = isNull(accounts.removedAt);
/** Four characters of a shorter value would give away too much of it. */
const shortestKey = 20;

export async function insertAccount(
  db: Db,
  account: Omit<typeof accounts.$inferInsert, "createdAt" | "removedAt">,
): Promise<void> {
  await db.insert(accounts).values(wellFormed(account));
}

export function listAccounts(db: Db): Promise<StoredAccount[]> {
  return db.select().from(accounts).where(isPresent).orderBy(asc(accounts.createdAt), asc(accounts.id));
}

export async function findAccount(db: Db, idOrLabel: string): Promise<StoredAccount> {
  const found = await db
    .select()
    .from(accounts)
    .where(and(isPresent, or(eq(accounts.id, idOrLabel), eq(accounts.label, idOrLabel))))
    .orderBy(asc(accounts.createdAt));
  const byId = found.find(({ id }) => id === idOrLabel);
  if (byId) return byId;
  const [account = pickByPrefix(await listAccounts(db), idOrLabel), other] = found;
  if (!account) throw new NotFound(`There is no account "${idOrLabel}". \`shonin account list\` shows them.`);
  if (!other) return account;
  const names = found
    .map((each) => `${each.id} (${describeOrigin({ ...each, ...marksOf(each), id: null })})`)
    .join(" and ");
  throw new Ambiguous(`"${idOrLabel}" labels ${found.length} accounts: ${names}. Give the id.`);
}

/** What tells an account from another with the same label. */
export function marksOf({
  variables,
  createdAt,
  createdBy,
}: StoredAccount): Pick<Account, "keyEnding" | "createdAt" | "createdBy"> {
  const key = Object.keys(variables)
    .sort()
    .map((name) => (/KEY|TOKEN/.test(name) && variables[name]) || "")
    .find(({ length }) => length >= shortestKey);
  return { keyEnding: key?.slice(-4) ?? null, createdAt: createdAt.toISOString(), createdBy };
}

export function updateAccount(
  db: Db,
  id: string,
  change: (account: StoredAccount) => Pick<StoredAccount, "label" | "folder" | "variables" | "concurrency">,
): Promise<void> {
  return db.transaction(async (tx) => {
    const changed = wellFormed(change(await lockAccount(tx, id)));
    await tx.update(accounts).set(changed).where(eq(accounts.id, id));
  });
}

/** The row stays, without its secrets, so that what it was billed keeps its name. */
export function removeAccount(db: Db, id: string): Promise<void> {
  return db.transaction(async (tx) => {
    const account = await lockAccount(tx, id);
    const users = await usersOf(tx, id);
    if (users.length > 0) {
      throw new Refusal(
        `Account ${nameAccount(account)} is used by ${users.join(", ")}. Give each another account, or let the tasks finish.`,
      );
    }
    await tx.update(accounts).set({ variables: {}, removedAt: new Date() }).where(eq(accounts.id, id));
  });
}

async function lockAccount(tx: Tx, id: string): Promise<StoredAccount> {
  const [account] = await tx
    .select()
    .from(accounts)
    .where(and(isPresent, eq(accounts.id, id)))
    .for("no key update");
  if (!account) throw new NotFound(`There is no account "${id}".`);
  return account;
}

async function usersOf(tx: Tx, id: string): Promise<string[]> {
  const billing = await tx
    .select({ name: projects.name })
    .from(projects)
    .where(sql`${projects.settings} ->> 'account' = ${id}`)
    .limit(5);
  const isUnfinished = notInArray(tasks.state, ["done", "cancelled"]);
  const unfinished = await tx
    .select({ id: tasks.id })
    .from(tasks)
    .where(and(isUnfinished, sql`${tasks.record} -> 'settings' ->> 'account' = ${id}`))
    .limit(5);
  return [...billing.map(({ name }) => `project ${name}`), ...unfinished.map((task) => `task ${task.id}`)];
}
