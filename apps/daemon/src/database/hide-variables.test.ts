import { readMigrationFiles } from "drizzle-orm/migrator";
import { expect, onTestFinished, test } from "vitest";
import { migrationsFolder } from "../assets.ts";
import { openDatabase } from "./database.ts";
import { applyMigrations, migrate } from "./migrate.ts";
import { rowsOf, temporaryFolder } from "./testing/open.ts";

const [first, second, commit] = ['sk_live_"1"-first', "sk_live_2-second", "0123456789abcdef0123"];
const logs = {
  given: [
    {
      type: "created",
      base: { commit },
      settings: { env: { STRIPE_SK: first, SHA: commit } },
      sources: { env: "task" },
    },
    { type: "command_output", text: `Uses ${first} at ${commit}` },
    { type: "parked", message: `Is ${first} right?` },
    { type: "settings_changed", settings: { env: { STRIPE_SK: second }, memory: "1G" } },
  ],
  committed: [{ type: "created", settings: { env: { TZ: "UTC" } }, sources: { env: "file" } }],
};

test("the values that 0.1.0 stored in events move to their task, and copies of the project's go", async () => {
  const database = await openDatabase({ folder: await temporaryFolder() }, async (query) => {
    await applyMigrations(query, readMigrationFiles({ migrationsFolder }).slice(0, 1));
    await query(
      `insert into shonin.projects (id, name, repo, settings) values ('p', 'p', '/p', '{"env":{"A":"now","B":"now"}}')`,
    );
    let position = 0;
    for (const [id, log] of Object.entries(logs)) {
      await query(
        `insert into shonin.tasks (id, project, record, state, last_seq, environment)
         values ($1, 'p', '{}', 'done', 9, '{"PATH":"/bin","A":"now","B":"other"}')`,
        [id],
      );
      for (const [index, event] of log.entries()) {
        const row = [id, index + 1, event.text ? null : ++position, JSON.stringify(event)];
        await query("insert into shonin.events (task_id, seq, position, json) values ($1, $2, $3, $4)", row);
      }
    }
    await query(`insert into shonin.events values ('given', 9, 99, '{"env":{"damaged')`);
    await migrate(query);
  });
  onTestFinished(database.close);

  const events = await rowsOf(database, "select json from shonin.events where seq < 9 order by task_id, seq");
  expect(events.map(({ json }) => JSON.parse(json))).toEqual([
    ...logs.committed,
    { ...logs.given[0], settings: { env: { STRIPE_SK: "(hidden)", SHA: "(hidden)" } } },
    { type: "command_output", text: `Uses [redacted] at ${commit}` },
    { type: "parked", message: "Is [redacted] right?" },
    { type: "settings_changed", settings: { env: { STRIPE_SK: "(hidden)" }, memory: "1G" } },
  ]);
  const tasks = await rowsOf(database, "select environment::text from shonin.tasks order by id");
  expect(tasks.map(({ environment }) => JSON.parse(environment))).toEqual([
    { PATH: "/bin" },
    { PATH: "/bin", B: "other", STRIPE_SK: second, SHA: commit },
  ]);
});
