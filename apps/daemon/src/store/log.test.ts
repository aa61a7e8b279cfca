import { between } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../database/database.ts";
import { temporaryFolder } from "../database/testing/open.ts";
import { toLine } from "./event-line.ts";
import { appendOutput, readTaskLog } from "./log.ts";
import { events, jobs, projects, tasks } from "./schema.ts";

const held = { id: "j", taskId: "t", lease: "l" };

async function withLeasedTask() {
  const { db, close } = await openDatabase({ folder: await temporaryFolder() });
  onTestFinished(close);
  await db.insert(projects).values({ id: "p", name: "p", repo: "/p", settings: {} });
  await db
    .insert(tasks)
    .values({ id: "t", project: "p", record: {}, environment: {}, state: "implementing", lastSeq: 0 });
  await db
    .insert(jobs)
    .values({ ...held, project: "p", kind: "implement", ticket: 1, commit: "c", queuedAt: new Date() });
  return db;
}

test("a batch of output that is tried again is stored once, whether or not its first try landed", async () => {
  const db = await withLeasedTask();
  const say = (to, text, tried) => appendOutput(to, held, [toLine({ type: "agent_text", text })], tried);

  const landed = {};
  await say(db, "one", landed);
  await say(db, "one", landed);
  const rolledBack = {};
  await expect(
    db.transaction((tx) => say(tx, "two", rolledBack).then(() => tx.rollback())),
  ).rejects.toThrow();
  await say(db, "two", rolledBack);
  await say(db, "two", {});

  const { events: stored } = await readTaskLog(db, "t", 0);
  expect(stored.map(({ json }) => JSON.parse(json).text)).toEqual(["one", "two", "two"]);
});

test("a log is read in stretches, across a gap that is longer than one", async () => {
  const db = await withLeasedTask();
  const outputs = Array.from({ length: 900 }, (_, index) => ({
    type: "agent_text",
    text: `a\n${index + 1}`,
  }));
  await expect(appendOutput(db, { ...held, lease: "old" }, outputs.map(toLine))).rejects.toThrow("moved on");
  await appendOutput(db, held, outputs.map(toLine));
  await db.delete(events).where(between(events.seq, 3, 600));

  const read = [];
  for (let after = 0; after < 900; after = read.at(-1).id)
    read.push(...(await readTaskLog(db, "t", after)).events);
  const stored = outputs.map((output, index) => ({ seq: index + 1, taskId: "t", ...output }));
  expect(read.map(({ json }) => JSON.parse(json))).toEqual([
    ...stored.slice(0, 2),
    { type: "pruned", from: 3, to: 600 },
    ...stored.slice(600),
  ]);
  expect(await readTaskLog(db, "t", 10 ** 14)).toEqual({ events: [], lastSeq: 900, state: "implementing" });
});
