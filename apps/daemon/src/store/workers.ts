import type { WorkerStatus } from "@shonin/core/api/workers";
import { asc, getTableColumns, lt, type SQL, sql } from "drizzle-orm";
import type { AgentIdentity } from "../agents/agent.ts";
import type { Db } from "../database/database.ts";
import { workers } from "./schema.ts";

// Both sides use the database's clock, so the workers' clocks need not agree.

export type WorkerFacts = Pick<
  WorkerStatus,
  "host" | "version" | "concurrency" | "backend" | "isIsolated"
> & {
  /** For a server that has no agent of its own to ask. */
  agent: AgentIdentity | null;
  /** The repositories at local paths that it has looked for in vain. */
  lacks?: string[];
};

export type Heartbeat = Omit<typeof workers.$inferSelect, "seenAt">;

export type KnownWorker = Omit<Heartbeat, "state"> & { state: WorkerStatus["state"]; seenAt: Date };

const forgottenAfterMs = 24 * 60 * 60_000;

export async function recordHeartbeat(db: Db, { id, ...heartbeat }: Heartbeat): Promise<void> {
  const set = { ...heartbeat, seenAt: sql`now()` };
  await db
    .insert(workers)
    .values({ id, ...set })
    .onConflictDoUpdate({ target: workers.id, set });
}

/** One that has been silent for `deadMs`, without saying that it stopped, is lost. */
export async function listWorkers(db: Db, deadMs: number): Promise<KnownWorker[]> {
  const rows = await db
    .select({ ...getTableColumns(workers), isSilent: silentFor(deadMs).mapWith(Boolean) })
    .from(workers)
    .orderBy(asc(workers.id));
  return rows.map(({ isSilent, ...row }) =>
    isSilent && row.state !== "stopped" ? { ...row, state: "lost" } : row,
  );
}

export function isAlive({ state }: KnownWorker): boolean {
  return state === "working" || state === "draining";
}

/** The workers that take new jobs, and may have `repo`. */
export function ableTo(known: KnownWorker[], repo: string): KnownWorker[] {
  return known.filter(({ state, facts }) => state === "working" && !facts.lacks?.includes(repo));
}

export async function forgetOldWorkers(db: Db): Promise<void> {
  await db.delete(workers).where(silentFor(forgottenAfterMs));
}

function silentFor(ms: number): SQL {
  return lt(workers.seenAt, sql`now() - make_interval(secs => ${ms / 1000})`);
}
