import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Baseline } from "@shonin/core/api/evidence";
import { baselineKeys } from "@shonin/core/task/checks";
import type { TaskRecord } from "@shonin/core/task/record";
import { describeRun } from "@shonin/core/verification/excerpt";
import type { TestReport } from "@shonin/core/verification/reports/report";
import type { Db } from "../../database/database.ts";
import { claimBaseline, readBaseline, type StoredBaseline, settleBaseline } from "../../store/baselines.ts";
import { readEnvironment } from "../../store/tasks.ts";
import { isAlive, listWorkers } from "../../store/workers.ts";
import { statusOf } from "../test-run.ts";
import { type CheckContext, testApart } from "./apart.ts";

const reusedForMs = 24 * 60 * 60_000;
const askAgainMs = 250;

/** Runs the tests on the base commit, or takes the result of another task with the same base and settings. */
export async function shareBaseline(context: CheckContext): Promise<Baseline> {
  const { services, bench, task, asked, signal } = context;
  const { db, timing } = services;
  const key = await keyOf(db, task);
  const turn = await bench.baselineSlots.take(key, 1, { signal });

  async function reusable(): Promise<Baseline | null> {
    const stored = await readBaseline(db, key);
    if (!stored) return null;
    // What kept the tests from running may have been mended since.
    const since = Date.parse(asked.at) - (stored.baseline.status === "unable" ? 0 : reusedForMs);
    return Date.parse(stored.finishedAt) >= since ? stored.baseline : null;
  }

  try {
    while (true) {
      const known = await reusable();
      if (known) return known;
      const others = (await listWorkers(db, timing.workerDeadMs))
        .filter(isAlive)
        .map(({ id }) => id)
        .filter((id) => id !== bench.id);
      if (await claimBaseline(db, key, bench.id, others)) break;
      await sleep(askAgainMs, null, { signal });
    }
    let result: StoredBaseline | undefined;
    try {
      // Another worker may have finished between the look and the claim.
      const known = await reusable();
      if (known) return known;
      result = await runBaseline(context);
      return result.baseline;
    } finally {
      await settleBaseline(db, key, bench.id, result);
    }
  } finally {
    turn.release();
  }
}

/** The names are too many to keep on every task. Once they are dropped, the counts still serve. */
export async function readBaselineReport(db: Db, task: TaskRecord): Promise<TestReport | null> {
  const { run, status } = task.baseline ?? {};
  if (!run?.counts || status === "unable") return null;
  const stored = await readBaseline(db, await keyOf(db, task));
  return stored?.report ?? { counts: run.counts, failed: run.failedTests, broken: [], ran: null };
}

async function runBaseline(context: CheckContext): Promise<StoredBaseline> {
  const tested = await testApart(context, context.task.base.commit);
  const { run, last, report } = tested;
  const status = statusOf(tested);
  return {
    baseline: { status, run, report: status === "passing" ? null : describeRun(last, 2048) },
    report: status === "unable" ? null : report,
    finishedAt: new Date().toISOString(),
  };
}

async function keyOf(db: Db, { id, project, base, settings }: TaskRecord): Promise<string> {
  const inputs = [
    project,
    base.commit,
    baselineKeys.map((key) => settings[key]),
    await readEnvironment(db, id),
  ];
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
}
