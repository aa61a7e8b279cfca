import { createHash, randomBytes } from "node:crypto";
import type { Caller } from "@shonin/core/api/responses";
import { eq } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { newId } from "./ids.ts";
import { tokens } from "./schema.ts";

export const callerFields = { id: tokens.id, name: tokens.name };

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
    .select(callerFields)
    .from(tokens)
    .where(eq(tokens.hash, hashOf(token)));
  return caller;
}

/** A token is 256 random bits, so a fast hash is enough. */
export function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}
