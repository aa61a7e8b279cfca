import type { Check } from "@shonin/core/task/checks";
import { DrizzleQueryError } from "drizzle-orm";
import { maskedError } from "../../logger.ts";
import { type CheckJob, checkQueue } from "../../queue/dispatcher.ts";
import type { Services } from "../../services.ts";
import { findTask, tasksById } from "../../store/tasks.ts";
import type { Bench } from "../bench.ts";
import { environmentOf } from "../environment.ts";
import { checkRunners } from "./results.ts";

export type CheckWorker = {
  /** Stops the checks that their task has called off. Default: of every task. */
  abortUnwanted(taskId?: string): Promise<void>;
  stop(): Promise<void>;
};

/** Most of these only wait, for a test slot or for another task's baseline. Slots and admission bound the rest. */
const concurrency = 64;

export function startCheckWorker(services: Services, bench: Bench, onEnded: () => void): CheckWorker {
  const { db, dispatcher, log } = services;
  const running = new Map<string, CheckJob & { controller: AbortController }>();
  let isStopping = false;

  async function takeJob(job: CheckJob): Promise<void> {
    const { taskId, check, seq } = job;
    const id = `${taskId} ${check} ${seq}`;
    if (isStopping || running.has(id)) return;
    const controller = new AbortController();
    running.set(id, { ...job, controller });
    try {
      await runCheck(taskId, check, seq, controller.signal);
    } finally {
      running.delete(id);
      onEnded();
    }
  }

  async function runCheck(taskId: string, check: Check, seq: number, signal: AbortSignal): Promise<void> {
    const task = await findTask(db, taskId);
    const asked = task.machine.checks[check];
    if (asked?.seq !== seq) return;
    const { run, failed } = checkRunners[check];
    const result = await run({ services, bench, task, asked, signal }).catch(async (error: unknown) => {
      // The database's own trouble says nothing about the task, and the reconciler asks again.
      if (signal.aborted || error instanceof DrizzleQueryError) return null;
      const err = maskedError(error, (await environmentOf(services, task)).redactor.redact);
      log.error({ err, task: taskId, check }, "A check failed");
      return failed(err.message);
    });
    if (result) await dispatcher.dispatch(taskId, { type: "report_check", check, seq, result });
  }

  const jobs = checkQueue(services.queues).work(takeJob, { concurrency });
  return {
    async abortUnwanted(only) {
      const held = [...running.values()].filter(({ taskId }) => taskId === (only ?? taskId));
      if (held.length === 0) return;
      for (const task of await tasksById(
        db,
        held.map(({ taskId }) => taskId),
      )) {
        for (const { taskId, check, seq, controller } of held)
          if (taskId === task.id && task.machine.checks[check]?.seq !== seq) controller.abort();
      }
    },
    async stop() {
      isStopping = true;
      for (const { controller } of running.values()) controller.abort();
      await jobs.close();
    },
  };
}
