import { createHash, randomBytes } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { newId } from "./ids.ts";
import { tokens } from "./schema.ts";

export type Caller = { id: string; name: string };

export function newToken(): string {
  return `shonin_${randomBytes(32).toString("base64url")}`;
}

export async function saveToken(db: Db, name: string, token: string): Promise<void> {
  await db
    .insert(tokens)
    .values({ id: newId(), name, hash: hashOf(token) })
    .onConflictDoNothing();
}

export async function findCaller(db: Db, token: string): Promise<Caller | undefined> {
  const [caller] = await db
    .select({ id: tokens.id, name: tokens.name })
    .from(tokens)
    .where(eq(tokens.hash, hashOf(token)));
  return caller;
}

/** A token is 256 random bits, so a fast hash is enough. */
function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}
