import type { Caller } from "@shonin/core/api/responses";
import { and, eq, gt, lt, sql } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { sessions, tokens } from "./schema.ts";
import { callerFields, hashOf, isTokenLive } from "./tokens.ts";

export type SessionKind = typeof sessions.$inferSelect.kind;

export const lifetimeSeconds: Record<SessionKind, number> = { link: 120, cookie: 30 * 24 * 60 * 60 };

/** The secret is stored only as a hash. It stands for the token, and dies with it. */
export async function openSession(db: Db, tokenId: string, kind: SessionKind, secret: string): Promise<void> {
  await db.delete(sessions).where(lt(sessions.expiresAt, sql`now()`));
  const expiresAt = sql`now() + make_interval(secs => ${lifetimeSeconds[kind]})`;
  await db.insert(sessions).values({ hash: hashOf(secret), tokenId, kind, expiresAt });
}

export async function findSessionCaller(db: Db, secret: string): Promise<Caller | undefined> {
  const [caller] = await db
    .select(callerFields)
    .from(sessions)
    .innerJoin(tokens, eq(tokens.id, sessions.tokenId))
    .where(and(isLive(secret, "cookie"), isTokenLive));
  return caller;
}

/** What became of the token of a session that no longer works. Undefined if the cause is not the token. */
export async function findSessionEnding(db: Db, secret: string): Promise<"revoked" | "expired" | undefined> {
  const [token] = await db
    .select({ revokedAt: tokens.revokedAt })
    .from(sessions)
    .innerJoin(tokens, eq(tokens.id, sessions.tokenId))
    .where(and(isLive(secret, "cookie"), sql`not ${isTokenLive}`));
  return token && (token.revokedAt ? "revoked" : "expired");
}

/** Gives the id of its token, to only one of those who ask. */
export async function closeSession(db: Db, secret: string, kind: SessionKind): Promise<string | undefined> {
  const [closed] = await db.delete(sessions).where(isLive(secret, kind)).returning({ id: sessions.tokenId });
  return closed?.id;
}

function isLive(secret: string, kind: SessionKind): ReturnType<typeof and> {
  return and(eq(sessions.hash, hashOf(secret)), eq(sessions.kind, kind), gt(sessions.expiresAt, sql`now()`));
}
