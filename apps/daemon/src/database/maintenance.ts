import { setTimeout } from "node:timers/promises";
import type { PGlite } from "@electric-sql/pglite";

/** PGlite runs no autovacuum and no checkpointer. Returns a function that stops their stand-in. */
export function scheduleMaintenance(
  pglite: PGlite,
  everyMs: number,
  hasRoom: () => Promise<boolean> = async () => true,
): () => Promise<void> {
  const stopping = new AbortController();
  const stopped = afterEachPause(everyMs, stopping.signal, async () => {
    // A checkpoint that runs out of space stops Postgres.
    if (await hasRoom()) await maintain(pglite);
  });
  return () => {
    stopping.abort();
    return stopped;
  };
}

async function afterEachPause(
  everyMs: number,
  signal: AbortSignal,
  action: () => Promise<void>,
): Promise<void> {
  while (await setTimeout(everyMs, true, { signal, ref: false }).catch(() => false)) {
    await action().catch((error: unknown) => {
      process.emitWarning(`Could not vacuum the embedded database, and will try again: ${String(error)}`);
    });
  }
}

async function maintain(pglite: PGlite): Promise<void> {
  const { rows } = await pglite.query<{ name: string }>(
    "select oid::regclass::text as name from pg_class where relkind = 'r'",
  );
  // A statement blocks the event loop while it runs, so each table gets its own.
  for (const { name } of rows) await pglite.exec(`vacuum (analyze) ${name}`);
  await pglite.exec("checkpoint");
}
