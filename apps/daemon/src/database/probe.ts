import { setTimeout as sleep } from "node:timers/promises";
import { rootCause } from "../logger.ts";
import { lackOfSpace, readOnly, type Trouble, troubleOf, unreachable } from "./trouble.ts";

export const probeMs = 1500;
const tickMs = 100;

type Ask = (text: string) => Promise<{ rows: unknown[] }>;

/** `ask` must not wait behind other queries, or a busy Postgres would pass for a silent one. */
export async function probePostgres(ask: Ask): Promise<Trouble | null> {
  // Postgres cannot be asked for its free space. This overflows its memory, so it must write a small file.
  const spill = "generate_series(1, case when set_config('work_mem', '64kB', true) <> '' then 5000 end)";
  const trying = tryQuery(ask, `(select count(*) from ${spill}) as spill`);
  return (await isAnswered(trying)) ? trying : unreachable(`silent for ${probeMs} ms`);
}

/** There is one connection, so the probe waits its turn. While other statements get through, all is well. */
export async function probeEmbedded(
  ask: Ask,
  countStatements: () => number,
  folder: string,
): Promise<Trouble | null> {
  const before = countStatements();
  const trying = tryQuery(ask, "generate_series(1, 1)");
  if (await isAnswered(trying)) return (await trying) ?? lackOfSpace(folder);
  if (countStatements() > before) return lackOfSpace(folder);
  return { kind: "stalled", message: `The embedded database has run no statement for ${probeMs} ms.` };
}

/** Waits in ticks, so that a pause of this process counts as one, and is not held against the other side. */
export async function isAnswered(question: Promise<unknown>): Promise<boolean> {
  const answered = Promise.allSettled([question]).then(() => true);
  for (let waited = 0; waited < probeMs; waited += tickMs)
    if (await Promise.race([answered, sleep(tickMs, false)])) return true;
  return false;
}

async function tryQuery(ask: Ask, from: string): Promise<Trouble | null> {
  try {
    const { rows } = await ask(
      `select * from ${from} where current_setting('transaction_read_only') = 'off'`,
    );
    return rows.length > 0 ? null : readOnly;
  } catch (error) {
    const message = `A trial query of the database failed: ${rootCause(error).message}.`;
    return troubleOf(error) ?? { kind: "failing", message };
  }
}
