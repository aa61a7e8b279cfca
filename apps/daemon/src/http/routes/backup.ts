import { randomUUID } from "node:crypto";
import { open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough, type Readable, Writable } from "node:stream";
import { dump } from "../../backup/dump.ts";
import type { Db } from "../../database/database.ts";
import { rootCause } from "../../logger.ts";
import type { Runtime } from "../../runtime.ts";
import type { App } from "../app.ts";
import { content } from "../openapi.ts";

const backupType = "application/gzip";

export function backupRoutes(app: App, { db, databaseKind, log, repositories }: Runtime): void {
  app.get(
    "/v1/backup",
    {
      config: { role: "admin" },
      exposeHeadRoute: false,
      schema: {
        summary: "The whole database at one moment, secrets included",
        response: { 200: content(backupType, "A file for `shonin restore`.") },
      },
    },
    async ({ caller }, reply) => {
      log.info({ by: caller.name }, "Backing up");
      await repositories.keepBases();
      if (databaseKind === "embedded") return reply.type(backupType).send(await spool(db));
      const body = new PassThrough();
      dump(db, body).catch((err: unknown) => {
        log.error({ err }, "A backup failed");
        body.destroy(rootCause(err));
      });
      return reply.type(backupType).send(body);
    },
  );
}

/** The embedded database has one connection, which a slow client must not hold. */
async function spool(db: Db): Promise<Readable> {
  const path = join(tmpdir(), `shonin-backup-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  try {
    await rm(path);
    const write = (chunk: Buffer, _encoding: string, done: (error?: Error) => void): void =>
      void file.appendFile(chunk).then(() => done(), done);
    await dump(db, new Writable({ write }));
    return file.createReadStream({ start: 0 });
  } catch (error) {
    await file.close();
    throw error;
  }
}
