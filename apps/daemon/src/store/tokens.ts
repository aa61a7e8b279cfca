import { createHash, randomBytes } from "node:crypto";
import type { Caller } from "@shonin/core/api/responses";
import type { IssuedToken, Token } from "@shonin/core/api/tokens";
import type { Person } from "@shonin/core/people/roles";
import { Refusal } from "@shonin/core/task/commands";
import { and, eq, getTableColumns, inArray, isNull, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { NotFound } from "./errors.ts";
import { newId, pickByPrefix } from "./ids.ts";
import { tokens } from "./schema.ts";

export const callerFields = {
  id: tokens.id,
  name: tokens.name,
  role: tokens.role,
  email: tokens.email,
  fullName: tokens.fullName,
};

/** By the database's clock, so that every server agrees. */
export const isTokenLive = sql<boolean>`(${tokens.revokedAt} is null and coalesce(${tokens.expiresAt} > now(), true))`;

const listedFields = { ...getTableColumns(tokens), isLive: isTokenLive };

export function newToken(): string {
  return `shonin_${randomBytes(32).toString("base64url")}`;
}

/** A token that is known already stays as it is, revoked or not. */
export async function saveAdminToken(db: Db, token: string): Promise<void> {
  await db
    .insert(tokens)
    .values({ id: newId(), name: "admin", role: "admin", hash: hashOf(token) })
    .onConflictDoNothing();
}

export async function issueToken(
  db: Db,
  facts: Person & { email?: string; fullName?: string; expiresAt: Date | null; createdBy: string },
): Promise<Omit<IssuedToken, "publicUrl">> {
  const [id, token] = [newId(), newToken()];
  await db.insert(tokens).values({ ...facts, id, hash: hashOf(token) });
  return { ...(await findToken(db, id)), token };
}

export async function listTokens(db: Db): Promise<Token[]> {
  return (await db.select(listedFields).from(tokens).orderBy(tokens.createdAt, tokens.id)).map(present);
}

export async function revokeToken(db: Db, prefix: string, by: string): Promise<Token> {
  const id = pickByPrefix(await listTokens(db), prefix)?.id ?? prefix;
  await db.transaction(async (tx) => {
    // Locked, or two admins could revoke each other at once.
    const admins = await tx
      .select({ id: tokens.id })
      .from(tokens)
      .where(and(eq(tokens.role, "admin"), isTokenLive))
      .orderBy(tokens.id)
      .for("update");
    if (admins.length === 1 && admins[0]?.id === id)
      throw new Refusal(`Token ${id} is the last live admin token. Create another before you revoke it.`);
    await tx
      .update(tokens)
      .set({ revokedAt: sql`now()`, revokedBy: by })
      .where(and(eq(tokens.id, id), isNull(tokens.revokedAt)));
  });
  return findToken(db, id);
}

export async function findCaller(db: Db, token: string): Promise<Caller | undefined> {
  const [caller] = await db
    .select(callerFields)
    .from(tokens)
    .where(and(eq(tokens.hash, hashOf(token)), isTokenLive));
  return caller;
}

export async function recordUse(db: Db, id: string): Promise<void> {
  await db.update(tokens).set({ lastUsedAt: sql`now()` }).where(eq(tokens.id, id));
}

/** Those of `ids` that are revoked or have expired. */
export async function endedTokens(db: Db, ids: string[]): Promise<string[]> {
  const ended = await db
    .select({ id: tokens.id })
    .from(tokens)
    .where(and(inArray(tokens.id, ids), sql`not ${isTokenLive}`));
  return ended.map(({ id }) => id);
}

/** A token is 256 random bits, so a fast hash is enough. */
export function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

async function findToken(db: Db, id: string): Promise<Token> {
  const [row] = await db.select(listedFields).from(tokens).where(eq(tokens.id, id));
  if (!row) throw new NotFound("No token has that id. `shonin token list` shows them.");
  return present(row);
}

function present(row: typeof tokens.$inferSelect & { isLive: boolean }): Token {
  const ending = row.revokedAt ? "revoked" : "expired";
  return {
    id: row.id,
    name: row.name,
    email: row.email,
    fullName: row.fullName,
    role: row.role,
    state: row.isLive ? "live" : ending,
    createdAt: row.createdAt.toISOString(),
    createdBy: row.createdBy,
    lastUsedAt: row.lastUsedAt?.toISOString() ?? null,
    expiresAt: row.expiresAt?.toISOString() ?? null,
    revokedAt: row.revokedAt?.toISOString() ?? null,
    revokedBy: row.revokedBy,
  };
}
