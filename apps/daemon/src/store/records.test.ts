import { taskSchema } from "@shonin/core/api/task";
import { drive } from "@shonin/core/task/testing/driver";
import { recordVersion } from "@shonin/core/task/version";
import { and, eq, sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { configurations } from "../../../../test/support/services.ts";
import { openDatabase } from "../database/database.ts";
import { startLocation } from "../database/testing/open.ts";
import { latestSnapshot } from "../task-snapshots.ts";
import { claimJob } from "./claims.ts";
import { applyCommand, insertTask } from "./commands.ts";
import { endLease, listJobs } from "./jobs.ts";
import { appendOutput } from "./log.ts";
import { refoldRecords } from "./records.ts";
import { events, projects, tasks } from "./schema.ts";
import { saveBundle } from "./snapshots.ts";
import { findTask, listTasks } from "./tasks.ts";

describe.each(configurations.slice(0, 2).filter(({ isAvailable }) => isAvailable))(
  "on $name",
  (configuration) => {
    let place;
    let database;
    let db;
    const logged = [];
    const log = { error: ({ task }) => logged.push(task) };
    const rowOf = async (id) => (await db.select().from(tasks).where(eq(tasks.id, id)))[0];
    const eventAt = (id, seq) => and(eq(events.taskId, id), eq(events.seq, seq));

    beforeAll(async () => {
      place = await startLocation(configuration);
      database = await openDatabase(place.location);
      db = database.db;
      await db.insert(projects).values({ id: "p1", name: "p", repo: "/p", settings: {} });
    });
    afterAll(async () => {
      await database.close();
      await place.stop();
    });

    async function planning() {
      const { seq: _seq, taskId: _taskId, ...created } = drive().events[0];
      const { id } = await insertTask(db, { created, environment: {}, idempotency: null });
      const job = (await listJobs(db, "due")).find(({ taskId }) => taskId === id);
      const { task } = await claimJob(db, job, { worker: "w", lease: id });
      await appendOutput(db, { id: job.id, taskId: id, lease: id }, [
        JSON.stringify({ type: "agent_text", text: "Reading" }),
      ]);
      return task;
    }

    /** As another version would have stored it. */
    function outdate(id, version = recordVersion - 1) {
      const record = sql`${tasks.record} - 'machine' - 'testRuns'`;
      return db
        .update(tasks)
        .set({ recordVersion: version, record, state: "queued" })
        .where(eq(tasks.id, id));
    }

    test("several servers fold old and newer records again, with their columns and today's defaults", async () => {
      const before = [];
      for (let index = 0; index < 60; index++) before.push(await rowOf((await planning()).id));
      for (const [index, { id }] of before.entries()) await outdate(id, recordVersion + (index % 2 ? 1 : -1));
      const json = sql`(${events.json}::jsonb #- '{settings,memory}' #- '{after}')::text`;
      await db.update(events).set({ json }).where(eventAt(before[0].id, 1));

      await Promise.all([refoldRecords(db, log), refoldRecords(db, log)]);
      expect(await Promise.all(before.map(({ id }) => rowOf(id)))).toEqual(before);
    });

    test("neither a reader nor the writer uses a record of another version", async () => {
      const task = await planning();
      await outdate(task.id);
      expect(await findTask(db, task.id)).toEqual(task);
      const planned = await applyCommand(db, task.id, {
        type: "propose_plan",
        job: { kind: "plan", ticket: 1 },
        text: "",
        hash: "h",
      });
      expect(planned).toMatchObject({ state: "awaiting_approval", testRuns: [], seq: 4 });
      expect(await rowOf(task.id)).toMatchObject({ recordVersion, record: planned, lastSeq: 4 });
    });

    test("a cancelled task's work is where it was rewound to, unless a later turn left more", async () => {
      const { id } = await planning();
      const task = { id, state: "cancelled", commit: "a", snapshots: [{ commit: "a" }, { commit: "b" }] };
      for (const commit of "ab") await saveBundle(db, id, commit, Buffer.from(commit));
      expect(await latestSnapshot(db, task)).toBe("a");
      await saveBundle(db, id, "c", Buffer.from("c"));
      expect(await latestSnapshot(db, task)).toBe("c");
    });

    test("a task with a damaged event is parked with the cause, loses nothing, and can be cancelled", async () => {
      const [task, mended, other] = [await planning(), await planning(), await planning()];
      const [{ json }] = await db.select().from(events).where(eventAt(mended.id, 2));
      for (const { id } of [task, mended, other]) await outdate(id);
      for (const { id } of [task, mended]) await db.update(events).set({ json: "{" }).where(eventAt(id, 2));
      const { record } = await rowOf(task.id);

      await refoldRecords(db, log);
      expect(logged.sort()).toEqual([task.id, mended.id].sort());
      expect((await rowOf(other.id)).record).toEqual(other);
      const { items } = await listTasks(db, { states: ["needs_human"], limit: 9 });
      expect(items.map((item) => taskSchema.parse(item))).toMatchObject(
        [mended, task].map(({ id, prompt }) => ({
          id,
          prompt,
          parked: { message: expect.stringContaining("event 2") },
        })),
      );
      const busy = [...(await listJobs(db, "due")), ...(await listJobs(db, "leased"))];
      expect(busy.filter(({ isCalledOff }) => !isCalledOff).map(({ taskId }) => taskId)).not.toContain(
        task.id,
      );
      await expect(applyCommand(db, task.id, { type: "reply", text: null, by: "a" })).rejects.toThrow(
        "event 2",
      );
      const { id, kind, ticket } = busy.find(({ taskId }) => taskId === task.id);
      const lose = { type: "lose", job: { kind, ticket }, isAgain: false };
      const held = { id, taskId: task.id, lease: task.id };
      await applyCommand(db, task.id, lose, (tx, after) => endLease(tx, held, after, true));
      expect((await listJobs(db, "leased")).map(({ taskId }) => taskId)).not.toContain(task.id);
      await applyCommand(db, task.id, { type: "cancel", by: "a" });

      await db.update(events).set({ json }).where(eventAt(mended.id, 2));
      await refoldRecords(db, log);
      expect(await findTask(db, mended.id)).toEqual(mended);
      expect((await findTask(db, task.id)).state).toBe("cancelled");
      expect(await rowOf(task.id)).toMatchObject({ record, lastSeq: 4 });
    });
  },
);
