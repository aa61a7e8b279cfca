import { createHash } from "node:crypto";
import { and, eq } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { NotFound } from "./errors.ts";
import { artifacts } from "./schema.ts";

/** Gives its id, which is its hash: a picture that did not change is stored once. */
export async function saveArtifact(db: Db, taskId: string, bytes: Uint8Array): Promise<string> {
  const id = createHash("sha256").update(bytes).digest("hex").slice(0, 32);
  await db.insert(artifacts).values({ taskId, id, bytes }).onConflictDoNothing();
  return id;
}

export async function readArtifact(db: Db, taskId: string, id: string): Promise<Buffer> {
  const [row] = await db
    .select({ bytes: artifacts.bytes })
    .from(artifacts)
    .where(and(eq(artifacts.taskId, taskId), eq(artifacts.id, id)));
  if (!row)
    throw new NotFound(`Task ${taskId} has no picture "${id}". Its pictures are in \`preview.shots\`.`);
  return Buffer.from(row.bytes);
}
