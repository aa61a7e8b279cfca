import type { LifecycleEvent, Output, PrunedFrame } from "@shonin/core/api/events";
import { Refusal } from "@shonin/core/task/commands";
import { wellFormed } from "@shonin/core/text/clean";
import { and, asc, eq, gt, isNotNull, sql } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { announce } from "./news.ts";
import { counters, events, tasks } from "./schema.ts";

/** An event as it is sent: its id in the stream, and its JSON on one line. */
export type StoredEvent = { id: number; json: string };

/** At 64 KiB an event, this bounds what one reader holds. */
export const eventsPerRead = 250;

export async function appendLifecycle(tx: Tx, taskId: string, added: LifecycleEvent[]): Promise<void> {
  const [counter] = await tx
    .insert(counters)
    .values({ name: "lifecycle", value: added.length })
    .onConflictDoUpdate({ target: counters.name, set: { value: sql`${counters.value} + ${added.length}` } })
    .returning();
  const first = (counter?.value ?? 0) - added.length + 1;
  await tx
    .insert(events)
    .values(
      added.map((event, index) => ({ taskId, seq: event.seq, position: first + index, json: toLine(event) })),
    );
  await announce(tx, { taskId, kind: "lifecycle" });
}

/** Where an earlier try put a batch's first event. */
export type Tried = { first?: StoredEvent };

/**
 * Refused unless `token` still holds the task's lease. A commit can land and its answer be lost, so all tries
 * of one batch share `tried`, and store it once.
 */
export function appendOutput(
  db: Db,
  taskId: string,
  token: number,
  outputs: (Output & { at: string })[],
  tried: Tried = {},
): Promise<void> {
  return db.transaction(async (tx) => {
    if (tried.first && (await hasLanded(tx, taskId, tried.first))) return;
    const [row] = await tx
      .update(tasks)
      .set({ lastSeq: sql`${tasks.lastSeq} + ${outputs.length}` })
      .where(and(eq(tasks.id, taskId), eq(tasks.leaseToken, token)))
      .returning({ lastSeq: tasks.lastSeq });
    if (!row) throw new Refusal(`That step no longer holds task ${taskId}.`);

    const first = row.lastSeq - outputs.length + 1;
    const lines = outputs.map((output, index) =>
      toLine({ seq: first + index, taskId, ...wellFormed(output) }),
    );
    tried.first = { id: first, json: lines[0] ?? "" };
    // One parameter for the whole batch: binding each value costs more than storing it.
    await tx.execute(sql`
      insert into ${events} (task_id, seq, json)
      select ${taskId}, ${first - 1}::int + number, line
      from unnest(string_to_array(${lines.join("\n")}, chr(10))) with ordinality as lines (line, number)`);
    await announce(tx, { taskId, kind: "output" });
  });
}

async function hasLanded(tx: Tx, taskId: string, { id, json }: StoredEvent): Promise<boolean> {
  // The earlier try holds this lock for as long as it may still commit.
  await tx.select({ id: tasks.id }).from(tasks).where(eq(tasks.id, taskId)).for("no key update");
  return (
    (await tx.$count(events, and(eq(events.taskId, taskId), eq(events.seq, id), eq(events.json, json)))) > 0
  );
}

/** Seqs are handed out with no gaps, so a gap is what retention removed, and is read as one `pruned` frame. */
export async function readTaskEvents(db: Db, taskId: string, after: number): Promise<StoredEvent[]> {
  const stored = await db
    .select({ id: events.seq, json: events.json })
    .from(events)
    .where(and(eq(events.taskId, taskId), gt(events.seq, after)))
    .orderBy(asc(events.seq))
    .limit(eventsPerRead);
  return stored.flatMap((event, index) => {
    const gap: PrunedFrame = { type: "pruned", from: (stored[index - 1]?.id ?? after) + 1, to: event.id - 1 };
    return gap.from > gap.to ? [event] : [{ id: gap.to, json: toLine(gap) }, event];
  });
}

/** All tasks' lifecycle events. In these, `seq` is the place in this stream, and `taskSeq` that in the task's. */
export async function readLifecycleEvents(db: Db, after: number): Promise<StoredEvent[]> {
  const rows = await db
    .select()
    .from(events)
    .where(and(isNotNull(events.position), gt(events.position, after)))
    .orderBy(asc(events.position))
    .limit(eventsPerRead);
  return rows.map(({ position, seq, json }) => ({
    id: Number(position),
    json: toLine({ ...JSON.parse(json), seq: position, taskSeq: seq }),
  }));
}

export async function lastPosition(db: Db): Promise<number> {
  const [counter] = await db.select().from(counters).where(eq(counters.name, "lifecycle"));
  return counter?.value ?? 0;
}

/** Some readers of JSON Lines also split on these three characters, which JSON lets stand. */
function toLine(event: object): string {
  return JSON.stringify(event).replace(
    /[\u0085\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
