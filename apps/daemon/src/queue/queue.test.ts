import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { configurations } from "../../../../test/support/services.ts";
import { openDatabase } from "../database/database.ts";
import { rowsOf, startChild, startLocation } from "../database/testing/open.ts";
import { openQueues, type Queues } from "./queue.ts";

// A poll longer than a test may take, so that a lost wake-up fails it.
const timing = { lockMs: 120_000, stalledCheckMs: 120_000, pollMs: 120_000 };

for (const configuration of configurations) {
  describe.skipIf(!configuration.isAvailable)(configuration.name, () => {
    let place: Awaited<ReturnType<typeof startLocation>>;
    let database: Awaited<ReturnType<typeof openDatabase>>;
    let queues: Queues;
    const errors = [];

    beforeAll(async () => {
      place = await startLocation(configuration);
      database = await openDatabase(place.location);
      await rowsOf(database, "create table public.job (of_another_program int)");
      queues = await openQueues(database, place.redisUrl, { timing, onError: (error) => errors.push(error) });
    });
    afterEach(() => expect(errors.splice(0)).toEqual([]));
    afterAll(async () => {
      await queues.close();
      await database.close();
      await place.stop();
    });

    function work(name, handle = async (_data) => {}, concurrency = 1) {
      const seen = [];
      const handler = (data) => {
        seen.push(data);
        return handle(data);
      };
      return { seen, ...queues.get(name).work(handler, { concurrency }) };
    }

    test("wakes an idle worker, and hands each queue its own data under any id", async () => {
      const [first, second] = [work("first"), work("second")];
      const ids = ["7", "task:7", "task%3A7", "承認"];
      for (const [index, id] of ids.entries()) {
        await queues.get("first").add(id, { id });
        await expect.poll(() => first.seen.length).toBe(index + 1);
      }
      await queues.get("second").add("7", "text");
      await expect.poll(() => second.seen).toEqual(["text"]);
      expect(first.seen).toEqual(ids.map((id) => ({ id })));
    });

    test("ignores an id that is waiting or running", async () => {
      const queue = queues.get("duplicates");
      const gate = createGate();
      await queue.add("a", "original");
      await queue.add("a", "while waiting");
      const { seen } = work("duplicates", () => gate.opened, 2);
      await expect.poll(() => seen).toEqual(["original"]);
      await queue.add("a", "while running");
      gate.open();
      await queue.add("b", "last");
      await expect.poll(() => seen).toEqual(["original", "last"]);
    });

    test("takes an id again once its job has ended, and reports a handler that threw", async () => {
      const queue = queues.get("again");
      const { seen } = work("again", async (data) => {
        if (data === "throws") throw new Error("from the handler");
      });
      await queue.add("returns", "returns");
      await queue.add("throws", "throws");
      await queue.add("marker", "marker");
      await expect.poll(() => seen).toContain("marker");
      await queue.add("returns", "again");
      await queue.add("throws", "again");
      await expect.poll(() => seen).toEqual(["returns", "throws", "marker", "again", "again"]);
      expect(errors.splice(0)).toEqual([new Error("from the handler")]);
    });

    test("holds a delayed job back until it is due", async () => {
      const queue = queues.get("delays");
      const { seen } = work("delays");
      await queue.add("late", "late", { delayMs: 3_600_000 });
      await queue.add("overdue", "overdue", { delayMs: -5 });
      await queue.add("soon", "soon", { delayMs: 50.5 });
      await expect.poll(() => seen).toEqual(["overdue", "soon"]);
    });

    test("runs as many jobs at once as it was told to, and no more", async () => {
      const gate = createGate();
      for (const id of ["a", "b", "c"]) await queues.get("slots").add(id, id);
      const busy = work("slots", () => gate.opened, 2);
      await expect.poll(() => busy.seen).toEqual(["a", "b"]);
      const other = work("slots");
      await expect.poll(() => other.seen).toEqual(["c"]);
      gate.open();
    });

    test("a stopped worker leaves new jobs to others, and closes only after its own", async () => {
      const queue = queues.get("stopping");
      const gate = createGate();
      const stopped = work("stopping", () => gate.opened, 2);
      await queue.add("a", "a");
      await expect.poll(() => stopped.seen).toEqual(["a"]);
      const adding = queue.add("b", "b");
      let isClosed = false;
      const closing = stopped.close().then(() => {
        isClosed = true;
      });
      await adding;

      const next = work("stopping");
      await expect.poll(() => next.seen).toEqual(["b"]);
      expect(isClosed).toBe(false);
      gate.open();
      await closing;
      await queue.add("a", "a again");
      await expect.poll(() => next.seen).toEqual(["b", "a again"]);
      expect(stopped.seen).toEqual(["a"]);
    });

    test("runs a job again when its process was killed", async () => {
      await queues.close();
      await database.close();
      // The embedded database must free the job without waiting for its lock.
      const brief = place.location.url ? { ...timing, lockMs: 300, stalledCheckMs: 100 } : timing;
      const script = new URL("testing/hold-a-job.ts", import.meta.url);
      const child = await startChild(script, {
        location: place.location,
        redisUrl: place.redisUrl,
        timing: brief,
      });
      await child.kill();

      database = await openDatabase(place.location);
      queues = await openQueues(database, place.redisUrl, { timing: brief, onError: () => {} });
      const { seen } = work("held");
      await expect.poll(() => seen).toContain("from the child");
    });
  });
}

function createGate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  onTestFinished(open);
  return { opened, open };
}
