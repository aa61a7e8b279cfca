import { createHash } from "node:crypto";
import type { Baseline } from "@shonin/core/api/evidence";
import type { Settings } from "@shonin/core/project/settings";
import type { TaskRecord } from "@shonin/core/task/record";
import { testRunKeys } from "@shonin/core/task/results";
import { wellFormed } from "@shonin/core/text/clean";
import type { TestReport } from "@shonin/core/verification/reports/report";
import { and, eq, gte, lt } from "drizzle-orm";
import type { Db } from "../database/database.ts";
import { projects, results, tasks } from "./schema.ts";

export type SharedResult = { baseline: Baseline; report: TestReport | null };

const sharedForMs = 24 * 60 * 60_000;
/** The audit reads the names of a baseline's tests for as long as they are kept. */
const keptForMs = 30 * 24 * 60 * 60_000;
/** Raise it when the same output would be read as another result. */
const readingVersion = 4;

/** Names the tests on `commit`, under all that could change how they end. */
export async function testRunKey(
  db: Db,
  { id, project, settings }: TaskRecord,
  commit: string,
): Promise<string> {
  const [variables] = await db
    .select({ own: tasks.environment, project: projects.settings })
    .from(tasks)
    .innerJoin(projects, eq(projects.id, tasks.project))
    .where(eq(tasks.id, id));
  const inputs = [
    project,
    commit,
    testRunKeys.map((key) => settings[key]),
    variables?.own,
    variables?.project.env,
  ];
  const sorted = (_key: string, value: unknown): unknown =>
    value?.constructor === Object ? Object.entries(value).sort() : value;
  return createHash("sha256")
    .update(JSON.stringify([readingVersion, inputs], sorted))
    .digest("hex");
}

/** With `askedAt`, only one that a job asked for then may take as its own. */
export async function findResult(db: Db, inputKey: string, askedAt?: Date): Promise<SharedResult | null> {
  const [row] = await db
    .select({ value: results.value })
    .from(results)
    .where(and(eq(results.inputKey, inputKey), askedAt && gte(results.sharedUntil, askedAt)));
  return row?.value ?? null;
}

export async function saveResult(
  db: Db,
  inputKey: string,
  result: SharedResult,
  { copy }: Pick<Settings, "copy">,
): Promise<void> {
  // What kept the tests from running may be mended at any moment, and so may a copied file that failed them.
  // Only those who are waiting share such a result.
  const { status } = result.baseline;
  const isFleeting = status === "unable" || (status === "failing" && copy.length > 0);
  const sharedUntil = new Date(Date.now() + (isFleeting ? 0 : sharedForMs));
  const set = { value: wellFormed(result), sharedUntil };
  await db
    .insert(results)
    .values({ inputKey, ...set })
    .onConflictDoUpdate({ target: results.inputKey, set });
}

export async function dropOldResults(db: Db): Promise<void> {
  await db.delete(results).where(lt(results.sharedUntil, new Date(Date.now() - keptForMs)));
}
