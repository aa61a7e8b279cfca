import { setTimeout } from "node:timers/promises";
import type { PGlite } from "@electric-sql/pglite";

/** PGlite runs no autovacuum and no checkpointer. Returns a function that stops their stand-in. */
export function scheduleMaintenance(pglite: PGlite, everyMs: number): () => Promise<void> {
  const stopping = new AbortController();
  const stopped = repeat(pglite, everyMs, stopping.signal);
  return () => {
    stopping.abort();
    return stopped;
  };
}

async function repeat(pglite: PGlite, everyMs: number, signal: AbortSignal): Promise<void> {
  while (await setTimeout(everyMs, true, { signal, ref: false }).catch(() => false)) {
    await maintain(pglite).catch((error: unknown) => {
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
