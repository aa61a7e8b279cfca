import type { Change, LifecycleEvent } from "@shonin/core/api/events";
import { hideValues, withoutHidden } from "@shonin/core/secrets/hidden";
import { begin, type Created } from "@shonin/core/task/begin";
import { type Command, Refusal } from "@shonin/core/task/commands";
import { decide } from "@shonin/core/task/decide";
import { evolve } from "@shonin/core/task/evolve";
import { wantedJobs } from "@shonin/core/task/jobs";
import type { TaskRecord } from "@shonin/core/task/record";
import { recordVersion } from "@shonin/core/task/version";
import { wellFormed } from "@shonin/core/text/clean";
import { eq, sql } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { keepAttachments } from "./attachments.ts";
import { NotFound } from "./errors.ts";
import { newId } from "./ids.ts";
import { writeJobs } from "./jobs.ts";
import { appendLifecycle } from "./log.ts";
import { fillOutbox } from "./outbox.ts";
import { columnsOf, queryColumnsOf, readRecord, storedFields } from "./records.ts";
import { tasks } from "./schema.ts";
import { recordSpend } from "./spend.ts";

export type NewTask = {
  created: Created;
  environment: Record<string, string>;
  idempotency: { key: string; requestHash: string } | null;
};

/** Stores a new task. Gives null if another request has taken its idempotency key. */
export function insertTask(
  db: Db,
  { created, environment, idempotency }: NewTask,
): Promise<TaskRecord | null> {
  const event = { seq: 1, taskId: newId(), ...wellFormed(created), at: new Date().toISOString() };
  const task = begin(event);
  return db.transaction(async (tx) => {
    const inserted = await tx
      .insert(tasks)
      .values({
        id: task.id,
        project: task.project,
        environment: wellFormed(environment),
        idempotencyKey: idempotency?.key,
        requestHash: idempotency?.requestHash,
        lastSeq: task.seq,
        ...columnsOf(task),
      })
      .onConflictDoNothing({ target: tasks.idempotencyKey })
      .returning({ id: tasks.id });
    if (inserted.length === 0) return null;
    await writeJobs(tx, task, []);
    await keepAttachments(tx, task.attachments);
    await appendLifecycle(tx, task.id, [{ ...event, state: task.state }]);
    return task;
  });
}

/** Runs under the task's lock, with the task as the command would leave it. It refuses the command by throwing. */
export type Fence = (tx: Tx, after: TaskRecord) => Promise<void>;

/** The one writer of a task's state: it locks the row, decides, appends the events, writes the jobs and commits. */
export function applyCommand(db: Db, taskId: string, command: Command, fence?: Fence): Promise<TaskRecord> {
  return db.transaction(async (tx) => {
    const [row] = await tx.select(storedFields).from(tasks).where(eq(tasks.id, taskId)).for("no key update");
    if (!row) throw new NotFound(`There is no task ${taskId}.`);
    const { task: before, problem } = await readRecord(tx, row);
    if (problem && command.type !== "cancel" && command.type !== "lose") throw new Refusal(problem);

    const { shown, variables } = takeVariables(wellFormed(command));
    const { task, events } = fold(before, row.lastSeq, decide(before, shown));
    await fence?.(tx, task);
    if (events.length === 0) return task;
    await tx
      .update(tasks)
      .set({
        ...(problem ? queryColumnsOf(task) : columnsOf(task)),
        lastSeq: row.lastSeq + events.length,
        ...(variables && {
          environment: sql`${tasks.environment} || ${JSON.stringify(variables)}::text::jsonb`,
        }),
      })
      .where(eq(tasks.id, taskId));
    await writeJobs(tx, task, row.recordVersion === recordVersion ? wantedJobs(before) : null);
    await keepAttachments(tx, task.attachments.slice(before.attachments.length));
    await recordSpend(tx, before, task, events);
    await fillOutbox(tx, task, events);
    await appendLifecycle(tx, taskId, events);
    return task;
  });
}

/** Events are served to every reader, so they get only the names of a decision's variables. */
function takeVariables(command: Command): { shown: Command; variables?: Record<string, string> } {
  if (!("settings" in command) || !command.settings?.env) return { shown: command };
  const variables = withoutHidden(command.settings.env);
  return { shown: { ...command, settings: { ...command.settings, env: hideValues(variables) } }, variables };
}

function fold(
  before: TaskRecord,
  lastSeq: number,
  changes: Change[],
): { task: TaskRecord; events: LifecycleEvent[] } {
  const at = new Date().toISOString();
  let task = before;
  const events = changes.map((change, index) => {
    const event = { seq: lastSeq + index + 1, taskId: task.id, ...change, at };
    task = evolve(task, event);
    return { ...event, state: task.state };
  });
  return { task, events };
}
