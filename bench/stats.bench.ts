import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { StatsQuery } from "@shonin/core/api/stats";
import { addDays } from "@shonin/core/stats/periods";
import { sql } from "drizzle-orm";
import { openDatabase } from "../apps/daemon/src/database/database.ts";
import { lastPosition } from "../apps/daemon/src/store/log.ts";
import { countEvents } from "../apps/daemon/src/store/stats.ts";
import { type Daemon, temporaryFolder } from "./support/daemon.ts";
import { type Figure, median } from "./support/figure.ts";
import { addProject, runTask, startShellDaemon } from "./support/shell-tasks.ts";

const [TASKS, WITH_EVENTS, DAYS, ROUNDS] = [100_000, 1250, 1096, 30];

type Seeded = { project: string; day: string; counting: Figure };

export async function* measure(): AsyncIterable<Figure> {
  const folder = temporaryFolder();
  let daemon: Daemon | undefined;
  try {
    const { project, day, counting } = await seed(folder);
    daemon = await startShellDaemon({ folder });
    const period = { from: addDays(day, 1 - DAYS), to: day };
    for (const [name, query] of Object.entries({
      "all projects": period,
      "one project": { ...period, project },
    })) {
      const times: number[] = [];
      for (let round = 0; round < ROUNDS; round++) times.push(await timeAnswer(daemon, query));
      const detail = `the slowest of ${ROUNDS} took ${Math.round(Math.max(...times))} ms`;
      yield { label: `three years of ${name}`, value: median(times), unit: " ms", under: 200, detail };
    }
    yield counting;
  } finally {
    await daemon?.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

async function timeAnswer({ client }: Daemon, query: StatsQuery): Promise<number> {
  const start = performance.now();
  const { total, isComplete } = await client.stats(query);
  const ms = performance.now() - start;
  if (!isComplete || total.merged !== TASKS)
    throw new Error(`Expected ${TASKS} merged tasks; got ${total.merged}.`);
  return ms;
}

/** An answer reads one row for each day, so the days of a few counted tasks are multiplied to stand for all. */
async function seed(folder: string): Promise<Seeded> {
  const { home, project, id, day } = await mergeOneTask(folder);
  const { db, close } = await openDatabase({ folder: join(home, "database") });
  try {
    await db.execute(sql`
      insert into shonin.tasks (id, project, state, record, record_version, environment, last_seq)
      select 'copy' || n, project, state, record, record_version, environment, last_seq
      from shonin.tasks, generate_series(1, ${TASKS - 1}::int) as n order by n`);
    await countEvents(db, () => false);
    const each = await lastPosition(db);
    await db.execute(sql`
      insert into shonin.events (task_id, seq, position, json)
      select 'copy' || n, seq, position + n * ${each}::int,
        replace(replace(json, ${id}, 'copy' || n), ${`${day}T`}, (${day}::date - n % ${DAYS}::int)::text || 'T')
      from shonin.events, generate_series(1, ${WITH_EVENTS - 1}::int) as n where position is not null`);
    await db.execute(sql`update shonin.counters set value = ${each * WITH_EVENTS} where name = 'lifecycle'`);
    await db.execute(sql`vacuum (analyze)`);

    const start = performance.now();
    await countEvents(db, () => false);
    const counted = each * (WITH_EVENTS - 1);
    const value = counted / ((performance.now() - start) / 1000);
    await db.execute(sql`
      update shonin.stats set tally = coalesce((
        select jsonb_object_agg(key, value::numeric * ${TASKS / WITH_EVENTS}::int) from jsonb_each_text(tally::jsonb)), '{}')`);
    const detail = `${counted} events, ${each} for each task`;
    return {
      project,
      day,
      counting: { label: "the background count", value, unit: " events a second", under: null, detail },
    };
  } finally {
    await close();
  }
}

async function mergeOneTask(
  folder: string,
): Promise<{ home: string; project: string; id: string; day: string }> {
  const daemon = await startShellDaemon({ folder });
  try {
    const project = await addProject(daemon, "echo done > work.txt");
    const id = await runTask(daemon, project);
    let task = await daemon.client.merge(id);
    while (task.merge?.status === "pending") task = await sleep(50).then(() => daemon.client.getTask(id));
    return { home: daemon.home, project, id, day: task.updatedAt.slice(0, 10) };
  } finally {
    await daemon.stop();
  }
}
