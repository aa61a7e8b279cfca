import { accountKey } from "@shonin/core/accounts/key";
import type { Change, LifecycleEvent } from "@shonin/core/api/events";
import { begin, type Created } from "@shonin/core/task/begin";
import { awaitsTask } from "@shonin/core/task/chain";
import { nextChecks } from "@shonin/core/task/checks";
import type { Command } from "@shonin/core/task/commands";
import { decide } from "@shonin/core/task/decide";
import { evolve } from "@shonin/core/task/evolve";
import { nextStep } from "@shonin/core/task/next-step";
import type { TaskRecord } from "@shonin/core/task/record";
import { agentSteps } from "@shonin/core/task/states";
import { wellFormed } from "@shonin/core/text/clean";
import { eq } from "drizzle-orm";
import type { Db, Tx } from "../database/database.ts";
import { NotFound } from "./errors.ts";
import { newId } from "./ids.ts";
import { appendLifecycle } from "./log.ts";
import { fillOutbox } from "./outbox.ts";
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
        ...columnsOf(task),
      })
      .onConflictDoNothing({ target: tasks.idempotencyKey })
      .returning({ id: tasks.id });
    if (inserted.length === 0) return null;
    await appendLifecycle(tx, task.id, [{ ...event, state: task.state }]);
    return task;
  });
}

/** The one writer of a task's state: it locks the row, decides, appends the events and commits. */
export function applyCommand(
  db: Db,
  taskId: string,
  command: Command,
  precondition?: (tx: Tx, task: TaskRecord) => Promise<void>,
): Promise<TaskRecord> {
  return db.transaction(async (tx) => {
    const [row] = await tx
      .select({ record: tasks.record, lastSeq: tasks.lastSeq })
      .from(tasks)
      .where(eq(tasks.id, taskId))
      .for("no key update");
    if (!row) throw new NotFound(`There is no task ${taskId}.`);

    const { task, events } = fold(row.record, row.lastSeq, decide(row.record, wellFormed(command)));
    if (events.length === 0) return task;
    await precondition?.(tx, row.record);
    await tx.update(tasks).set(columnsOf(task)).where(eq(tasks.id, taskId));
    await recordSpend(tx, row.record, task, events);
    await fillOutbox(tx, task, events);
    await appendLifecycle(tx, taskId, events);
    return task;
  });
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

function columnsOf(
  task: TaskRecord,
): Pick<
  typeof tasks.$inferInsert,
  | "record"
  | "state"
  | "leaseToken"
  | "worker"
  | "payer"
  | "waitsFor"
  | "queuedAt"
  | "notBefore"
  | "dueAt"
  | "lastSeq"
> {
  const next = nextStep(task);
  const due = nextChecks(task).length > 0 ? task.updatedAt : next && (next.notBefore ?? task.updatedAt);
  return {
    record: task,
    state: task.state,
    leaseToken: task.machine.lease?.token ?? null,
    worker: task.machine.worker,
    payer: agentSteps.includes(task.machine.step) ? accountKey(task.settings) : null,
    waitsFor: awaitsTask(task) ? task.after : null,
    queuedAt: next && new Date(task.updatedAt),
    notBefore: next?.notBefore ? new Date(next.notBefore) : null,
    dueAt: due === null ? null : new Date(due),
    lastSeq: task.seq,
  };
}
