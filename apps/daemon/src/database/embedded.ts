import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type PGlite, types } from "@electric-sql/pglite";
import { acquireLock } from "@shonin/host/lock/lock";
import type { PgQueryResult } from "bullmq";
import { drizzle } from "drizzle-orm/pglite";
import { prepareDataFolder } from "./data-folder.ts";
import type { Database, Prepare } from "./database.ts";
import { scheduleMaintenance } from "./maintenance.ts";
import { startPglite, type TunedPglite } from "./pglite.ts";
import { probeEmbedded } from "./probe.ts";
import { createQueuePool, type Query } from "./queue-pool.ts";
import { lackOfSpace } from "./trouble.ts";

const MAINTENANCE_EVERY_MS = 5 * 60_000;

export async function openEmbedded(folder: string, prepare: Prepare): Promise<Database> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const trouble = await lackOfSpace(folder);
  if (trouble) throw new Error(trouble.message);
  // PGlite lets two processes open one folder, and one side's rows then vanish.
  const lock = await acquireLock(join(folder, "lock"));
  const pglite = await startMigrated(join(folder, "data"), prepare).catch(async (error: unknown) => {
    await lock.release();
    throw error;
  });
  const stopMaintenance = scheduleMaintenance(
    pglite,
    MAINTENANCE_EVERY_MS,
    async () => !(await lackOfSpace(folder)),
  );

  const listen: Database["listen"] = async (channel, onPayload) => {
    await pglite.exec(`listen "${channel.replaceAll('"', '""')}"`);
    const stop = pglite.onNotification((name, payload) => {
      if (name === channel) onPayload(payload);
    });
    return async () => stop();
  };
  const close = async (): Promise<void> => {
    await stopMaintenance();
    // Closing makes a checkpoint, which needs room. Without one, the next start replays the log.
    if (await lackOfSpace(folder)) return;
    await pglite.close();
    await lock.release();
  };
  let closing: Promise<void> | undefined;
  return {
    kind: "embedded",
    db: drizzle(pglite),
    listen,
    queuePool: createQueuePool(queryOn(pglite), listen),
    probe: () => probeEmbedded(queryOn(pglite), () => pglite.statements, folder),
    close: () => (closing ??= close()),
  };
}

async function startMigrated(dataFolder: string, prepare: Prepare): Promise<TunedPglite> {
  await prepareDataFolder(dataFolder);
  const pglite = await startPglite(dataFolder);
  try {
    await prepare(queryOn(pglite));
    // The lock proves that whoever held these jobs is gone, so there is no need to wait for them to stall.
    await pglite.exec(
      `update bullmq.job set state = 'waiting', lock_token = null, locked_until_ms = null, stalled_marked = false
       where state = 'active'`,
    );
    return pglite;
  } catch (error) {
    await pglite.close();
    throw error;
  }
}

function queryOn(pglite: PGlite): Query {
  // BullMQ expects a bigint as text, as node-postgres gives it.
  const options = { parsers: { [types.INT8]: (text: string): string => text } };
  return async <Row>(text: string, params: readonly unknown[] = []): Promise<PgQueryResult<Row>> => {
    // Only `exec` takes several statements, and only `query` takes parameters.
    const result =
      params.length > 0
        ? await pglite.query(text, [...params], options)
        : (await pglite.exec(text, options)).at(-1);
    const rows = (result?.rows ?? []) as Row[];
    return { rows, rowCount: result?.affectedRows || rows.length };
  };
}
