import { rmSync } from "node:fs";
import { join } from "node:path";
import { isFinished, taskStates } from "@shonin/core/task/states";
import { sql } from "drizzle-orm";
import { openDatabase } from "../apps/daemon/src/database/database.ts";
import { type Daemon, temporaryFolder } from "./support/daemon.ts";
import { type Figure, median } from "./support/figure.ts";
import { addProject, runTask, startShellDaemon } from "./support/shell-tasks.ts";

const [FEW, MANY, PAGE, ROUNDS] = [1000, 100_000, 50, 60];
const open = taskStates.filter((state) => !isFinished(state)).join();
const finished = taskStates.filter(isFinished).join();
const queries = {
  "all tasks": {},
  "open tasks": { state: open },
  "finished tasks": { state: finished },
  "finished tasks of a busy project": { state: finished, project: "busy" },
  "finished tasks of a quiet project": { state: finished, project: "quiet" },
};

export async function* measure(): AsyncIterable<Figure> {
  const folders = [temporaryFolder(), temporaryFolder()] as const;
  const daemons: Daemon[] = [];
  try {
    await seed(folders[0], FEW);
    await seed(folders[1], MANY);
    for (const folder of folders) daemons.push(await startShellDaemon({ folder }));
    for (const [name, query] of Object.entries(queries)) {
      const times = daemons.map((): number[] => []);
      for (let round = 0; round < ROUNDS; round++)
        for (const [index, daemon] of daemons.entries()) times[index]?.push(await timePage(daemon, query));
      const [few = Number.NaN, many = Number.NaN] = times.map(median);
      const detail = `${few.toFixed(1)} ms among ${FEW}`;
      yield { label: `a page of ${name} among ${MANY}`, value: many, unit: " ms", under: 20, detail };
      yield { label: `the same, against among ${FEW}`, value: many / few, unit: "×", under: 1.5, detail };
    }
  } finally {
    for (const daemon of daemons) await daemon.stop();
    for (const folder of folders) rmSync(folder, { recursive: true, force: true });
  }
}

async function timePage({ client }: Daemon, query: { state?: string; project?: string }): Promise<number> {
  const start = performance.now();
  const { items } = await client.listTasks({ ...query, limit: PAGE });
  if (items.length !== PAGE) throw new Error(`Expected a page of ${PAGE} tasks; got ${items.length}.`);
  return performance.now() - start;
}

/** Copies one real task. The open ones and the quiet project's are the oldest, where a scan finds them last. */
async function seed(folder: string, count: number): Promise<void> {
  const daemon = await startShellDaemon({ folder });
  const [busy, quiet] = [await addProject(daemon, ""), await addProject(daemon, "")];
  try {
    await daemon.client.updateProject(busy, { name: "busy" });
    await daemon.client.updateProject(quiet, { name: "quiet" });
    await runTask(daemon, busy);
  } finally {
    await daemon.stop();
  }
  const { db, close } = await openDatabase({ folder: join(daemon.home, "database") });
  try {
    await db.execute(sql`
      insert into shonin.tasks (id, project, state, record, record_version, environment, last_seq)
      select 'copy' || n,
        case when n <= ${PAGE} then ${quiet} else ${busy} end,
        case when n > ${PAGE} and n <= ${2 * PAGE} then 'needs_human' when n % 10 = 0 then 'cancelled' else 'done' end,
        record, record_version, environment, last_seq
      from shonin.tasks, generate_series(1, ${count - 1}::int) as n order by n`);
    // As the daemon does every few minutes.
    await db.execute(sql`vacuum (analyze) shonin.tasks`);
  } finally {
    await close();
  }
}
