import type { LifecycleEvent, PrunedFrame } from "@shonin/core/api/events";
import { StaleJob } from "@shonin/core/task/commands";
import { envelopeSchema, readEvent } from "@shonin/core/task/read-event";
import type { State } from "@shonin/core/task/states";
import { parseJson } from "@shonin/core/text/json";
import { and, asc, eq, gt, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { NotFound } from "./errors.ts";
import { toLine } from "./event-line.ts";
import { isHeld, type Lease } from "./jobs.ts";
import { announcement } from "./notifications.ts";
import { counters, events, jobs, tasks } from "./schema.ts";

/** An event as it is sent: its id in the stream, and its JSON on one line. */
export type StoredEvent = { id: number; json: string };

type Stretch = { events: StoredEvent[]; lastSeq: number; state: State };

/** At 64 KiB an event, this bounds what one reader holds. */
export const eventsPerRead = 250;

/** One statement, because every task's commits wait in turn for the counter's row. */
export async function appendLifecycle(tx: Tx, taskId: string, added: LifecycleEvent[]): Promise<void> {
  const isForStep = added.some(({ type }) => type === "message_sent" || type === "pause_requested");
  await tx.execute(sql`
    with counted as (
      insert into ${counters} as counter (name, value) values ('lifecycle', ${added.length})
      on conflict (name) do update set value = counter.value + excluded.value
      returning value - ${added.length} as before
    ), stored as (
      insert into ${events} (task_id, seq, position, json)
      select ${taskId}, ${added[0]?.seq}::int + number - 1, before + number, line
      from counted, ${numbered(added.map(toLine))}
    )
    select ${announcement({ taskId, kind: "lifecycle", isForStep })}`);
}

/** Where an earlier try put a batch's first event. */
export type Tried = { first?: StoredEvent };

/**
 * Each line is an output's JSON, still without its `seq` and `taskId`. Refused unless the job is wanted and
 * its lease is held. A commit can land and its answer be lost, so all tries of one batch share `tried`, and store it once.
 */
export function appendOutput(db: Db, held: Lease, lines: string[], tried: Tried = {}): Promise<void> {
  const { taskId } = held;
  return db.transaction(async (tx) => {
    // Whatever ends a lease holds this lock, and so does an earlier try for as long as it may still commit.
    await tx.select({ id: tasks.id }).from(tasks).where(eq(tasks.id, taskId)).for("no key update");
    if (tried.first && (await hasLanded(tx, taskId, tried.first))) return;
    const owner = `"taskId":${JSON.stringify(taskId)},`;
    // Each line lacks its start, which holds the seq that only the database knows.
    const rests = lines.map((line) => owner + line.slice(1));
    const counted = tx.$with("counted", { before: sql<number>`before`.as("before") }).as(sql`
      update ${tasks} set last_seq = last_seq + ${rests.length}
      where id = ${taskId} and exists (select from ${jobs} where ${isHeld(held)} and not is_called_off)
      returning last_seq - ${rests.length} as before`);
    const stored = tx.$with("stored", {}).as(sql`
      insert into ${events} (task_id, seq, json)
      select ${taskId}, before + number, '{"seq":' || before + number || ',' || line
      from counted, ${numbered(rests)}`);
    const [row] = await tx
      .with(counted, stored)
      .select({ before: counted.before, announced: announcement({ taskId, kind: "output" }) })
      .from(counted);
    if (!row) throw new StaleJob(`Task ${taskId} has moved on from that job.`);
    tried.first = { id: row.before + 1, json: `{"seq":${row.before + 1},${rests[0]}` };
  });
}

/** A table of `line` and `number`, from one parameter: a parameter for each would cost more than storing it. */
function numbered(lines: string[]): SQL {
  return sql`unnest(string_to_array(${lines.join("\n")}, chr(10))) with ordinality as lines (line, number)`;
}

async function hasLanded(tx: Tx, taskId: string, { id, json }: StoredEvent): Promise<boolean> {
  return (
    (await tx.$count(events, and(eq(events.taskId, taskId), eq(events.seq, id), eq(events.json, json)))) > 0
  );
}

/** The next stretch of a task's log. `lastSeq` and `state` are where the whole log ended as it was read. */
export async function readTaskLog(db: Db, taskId: string, after: number): Promise<Stretch> {
  // A range, because a LIMIT sorts all the rest of a log that has grown since the table was last analysed.
  // One value, because parsing a row costs more than finding it.
  const lines = sql<string | null>`(
    select string_agg(seq || ' ' || json, chr(10) order by seq)
    from ${events}, (
      select seq as first from ${events} where task_id = ${taskId} and seq > ${after}::bigint order by seq limit 1
    ) as next
    where task_id = ${taskId} and seq >= first and seq < first + ${eventsPerRead})`;
  const [row] = await db
    .select({ lastSeq: tasks.lastSeq, state: tasks.state, lines })
    .from(tasks)
    .where(eq(tasks.id, taskId));
  if (!row) throw new NotFound(`There is no task ${taskId}.`);
  const stored = (row.lines?.split("\n") ?? []).map((line) => ({
    id: Number.parseInt(line, 10),
    json: line.slice(line.indexOf(" ") + 1),
  }));
  return { events: markGaps(stored, after), lastSeq: row.lastSeq, state: row.state };
}

/** Seqs are handed out with no gaps, so a gap is what retention removed, and is read as one `pruned` frame. */
function markGaps(stored: StoredEvent[], after: number): StoredEvent[] {
  return stored.flatMap((event, index) => {
    const gap: PrunedFrame = { type: "pruned", from: (stored[index - 1]?.id ?? after) + 1, to: event.id - 1 };
    return gap.from > gap.to ? [event] : [{ id: gap.to, json: toLine(gap) }, event];
  });
}

/** Those of a task's lifecycle events that this version can read, in today's shape. */
export async function readHistory(db: Db, taskId: string): Promise<LifecycleEvent[]> {
  return (await readHistories(db, [taskId]))[0] ?? [];
}

export async function readHistories(db: Db, taskIds: string[]): Promise<LifecycleEvent[][]> {
  const rows = await db
    .select({ taskId: events.taskId, json: events.json })
    .from(events)
    .where(and(inArray(events.taskId, taskIds), isNotNull(events.position)))
    .orderBy(asc(events.seq));
  const histories = new Map(taskIds.map((id): [string, LifecycleEvent[]] => [id, []]));
  for (const { taskId, json } of rows) {
    const envelope = envelopeSchema.safeParse(parseJson(json)).data;
    const event = envelope && readEvent(envelope);
    if (typeof event === "object") histories.get(taskId)?.push(event);
  }
  return [...histories.values()];
}

/** As they were stored. Retention never removes them. */
export function readLifecycleLines(db: Db, taskId: string): Promise<{ seq: number; json: string }[]> {
  return db
    .select({ seq: events.seq, json: events.json })
    .from(events)
    .where(and(eq(events.taskId, taskId), isNotNull(events.position)))
    .orderBy(asc(events.seq));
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
