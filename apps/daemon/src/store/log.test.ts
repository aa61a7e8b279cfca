import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../database/database.ts";
import { temporaryFolder } from "../database/testing/open.ts";
import { appendOutput, readTaskEvents } from "./log.ts";
import { projects, tasks } from "./schema.ts";

test("a batch of output that is tried again is stored once, whether or not its first try landed", async () => {
  const { db, close } = await openDatabase({ folder: await temporaryFolder() });
  onTestFinished(close);
  await db.insert(projects).values({ id: "p", name: "p", repo: "/p", settings: {} });
  const leased = { state: "implementing", leaseToken: 1, lastSeq: 0 };
  await db.insert(tasks).values({ id: "t", project: "p", record: {}, environment: {}, ...leased });
  const say = (to, text, tried) => appendOutput(to, "t", 1, [{ type: "agent_text", text, at: "now" }], tried);

  const landed = {};
  await say(db, "one", landed);
  await say(db, "one", landed);
  const rolledBack = {};
  await expect(
    db.transaction((tx) => say(tx, "two", rolledBack).then(() => tx.rollback())),
  ).rejects.toThrow();
  await say(db, "two", rolledBack);
  await say(db, "two", {});

  const stored = await readTaskEvents(db, "t", 0);
  expect(stored.map(({ json }) => JSON.parse(json).text)).toEqual(["one", "two", "two"]);
});
