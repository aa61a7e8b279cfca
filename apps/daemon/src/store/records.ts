import { baseSchema } from "@shonin/core/api/task";
import { awaitsTask } from "@shonin/core/task/chain";
import type { TaskRecord } from "@shonin/core/task/record";
import { foldLines } from "@shonin/core/task/replay";
import { recordVersion } from "@shonin/core/task/version";
import { and, asc, eq, gt, inArray, lt, or } from "drizzle-orm";
import { z } from "zod";
import type { Db } from "../database/database.ts";
import type { Logger } from "../logger.ts";
import { writeJobs } from "./jobs.ts";
import { readLifecycleLines } from "./log.ts";
import { tasks } from "./schema.ts";

/** What `readRecord` needs of a row. */
export const storedFields = {
  id: tasks.id,
  project: tasks.project,
  state: tasks.state,
  record: tasks.record,
  recordVersion: tasks.recordVersion,
  lastSeq: tasks.lastSeq,
};

type Columns<Name extends keyof typeof tasks.$inferSelect> = Pick<typeof tasks.$inferSelect, Name>;
type QueryColumn = "state" | "waitsFor";
type Stored = Columns<keyof typeof storedFields>;

/** With a `problem`, the events cannot be folded, and `task` only stands in for the task. */
type Folded = { task: TaskRecord; problem?: string };

const tasksPerTransaction = 50;

/** Not `<>`, which cannot use the index. */
const isStale = or(lt(tasks.recordVersion, recordVersion), gt(tasks.recordVersion, recordVersion));

/** Brings the records that another version wrote up to date. Several processes may do so at once. */
export async function refoldRecords(db: Db, log: Pick<Logger, "error">): Promise<void> {
  const stale = (await db.select({ id: tasks.id }).from(tasks).where(isStale)).map(({ id }) => id);
  while (stale.length > 0) {
    const batch = stale.splice(-tasksPerTransaction);
    await db.transaction(async (tx) => {
      const rows = await tx
        .select(storedFields)
        .from(tasks)
        .where(and(inArray(tasks.id, batch), isStale))
        .orderBy(asc(tasks.id))
        .for("no key update");
      for (const row of rows) {
        const { task, problem } = await readRecord(tx, row);
        if (problem) log.error({ task: row.id }, problem);
        await tx
          .update(tasks)
          .set(problem ? queryColumnsOf(task) : columnsOf(task))
          .where(eq(tasks.id, row.id));
        await writeJobs(tx, task, null);
      }
    });
  }
}

/** The record in today's shape, whichever version stored it. */
export async function readRecord(db: Db, row: Stored): Promise<Folded> {
  if (row.recordVersion === recordVersion) return { task: row.record };
  const lines = await readLifecycleLines(db, row.id);
  try {
    const folded = foldLines(
      lines.map(({ json }) => json),
      (index) => `event ${lines[index]?.seq}`,
    );
    return "error" in folded ? standIn(row, folded.error) : { task: folded.task };
  } catch (error) {
    return standIn(row, String(error));
  }
}

export function readRecords(db: Db, rows: Stored[]): Promise<TaskRecord[]> {
  return Promise.all(rows.map(async (row) => (await readRecord(db, row)).task));
}

export function columnsOf(task: TaskRecord): Columns<"record" | "recordVersion" | QueryColumn> {
  return { record: task, recordVersion, ...queryColumnsOf(task) };
}

/** All that is stored of a stand-in: the old record may be the only whole account, and each start tries again. */
export function queryColumnsOf(task: TaskRecord): Columns<QueryColumn> {
  return { state: task.state, waitsFor: awaitsTask(task) ? task.after : null };
}

const remainsSchema = z.object({
  prompt: z.string().catch(""),
  base: baseSchema.catch({ ref: "", commit: "" }),
  after: z.string().nullable().catch(null),
  commit: z.string().nullable().catch(null),
  createdBy: z.string().catch(""),
  createdAt: z.iso.datetime().catch(new Date(0).toISOString()),
});

/** Parked, with no verdict, and with enough of the old record for a person to find it and take its work. */
function standIn({ id, project, state, record, lastSeq }: Stored, cause: string): Folded {
  const message = `The history of task ${id} cannot be read: ${cause}. Nothing was removed. \`shonin logs ${id} --json\` prints it, and \`shonin checkout ${id}\` gets the work. It can only be cancelled.`;
  const { prompt, base, after, commit, createdBy: by, createdAt: at } = remainsSchema.parse({ ...record });
  const stamp = { taskId: id, seq: lastSeq, at };
  const events = [
    { type: "created", project, prompt, base, settings: {}, sources: {}, notices: [], by },
    state === "cancelled" ? { type: "cancelled", by } : { type: "parked", reason: "setup", message },
  ];
  const folded = foldLines(
    events.map((event) => JSON.stringify({ ...stamp, ...event })),
    String,
  );
  if ("error" in folded) throw new Error(folded.error);
  return { task: { ...folded.task, after, commit }, problem: message };
}
