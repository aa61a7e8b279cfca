import type { AttachedFile } from "@shonin/core/api/collaboration";
import { mediaTypeOf } from "@shonin/core/text/picture";
import { and, eq, inArray, lt, sql } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { NotFound } from "./errors.ts";
import { newId } from "./ids.ts";
import { attachments } from "./schema.ts";

const keptUnusedDays = 7;

export async function saveAttachment(db: Db, name: string, content: Uint8Array): Promise<AttachedFile> {
  const file = { id: newId(), name, type: mediaTypeOf(content) };
  await db.insert(attachments).values({ ...file, content });
  return { ...file, bytes: content.length };
}

export async function findAttachments(db: Db, ids: string[] = []): Promise<AttachedFile[]> {
  if (ids.length === 0) return [];
  const { id, name, type, content } = attachments;
  const found = await db
    .select({ id, name, type, bytes: sql<number>`length(${content})` })
    .from(attachments)
    .where(inArray(id, ids));
  return [...new Set(ids)].map((wanted) => {
    const file = found.find((each) => each.id === wanted);
    if (file) return file;
    throw new NotFound(
      `There is no attachment "${wanted}". One that no task uses is kept for ${keptUnusedDays} days. Upload it again.`,
    );
  });
}

/** For good. Call it in the transaction in which a task comes to name them. */
export async function keepAttachments(tx: Tx, files: AttachedFile[]): Promise<void> {
  const ids = files.map(({ id }) => id);
  if (ids.length > 0) await tx.update(attachments).set({ isUsed: true }).where(inArray(attachments.id, ids));
}

export async function readAttachment(db: Db, id: string): Promise<Buffer> {
  const [row] = await db
    .select({ content: attachments.content })
    .from(attachments)
    .where(eq(attachments.id, id));
  if (!row) throw new NotFound(`There is no attachment "${id}".`);
  return Buffer.from(row.content);
}

export async function dropUnusedAttachments(db: Db): Promise<void> {
  const before = new Date(Date.now() - keptUnusedDays * 24 * 60 * 60_000);
  await db.delete(attachments).where(and(eq(attachments.isUsed, false), lt(attachments.createdAt, before)));
}
