import { join } from "node:path";
import type { Output } from "@shonin/core/api/events";
import { type JobResult, StaleJob } from "@shonin/core/task/commands";
import { isStep } from "@shonin/core/task/jobs";
import type { TaskRecord } from "@shonin/core/task/record";
import { createRedactor } from "@shonin/core/text/redact";
import pRetry from "p-retry";
import { isPassing } from "../database/trouble.ts";
import { inTurn } from "../git/locks.ts";
import type { JobContext } from "../jobs/job.ts";
import { jobKinds } from "../jobs/kinds.ts";
import { maskedError, rootCause } from "../logger.ts";
import type { Runtime } from "../runtime.ts";
import { applyCommand } from "../store/commands.ts";
import { endLease, type Job, type Lease, requireLease } from "../store/jobs.ts";
import { appendOutput, type Tried } from "../store/log.ts";
import { findTask } from "../store/tasks.ts";
import { readSecrets } from "../task-secrets.ts";
import { taskVariables, variablesBeforeApproval } from "../task-variables.ts";
import type { Host } from "../workspace/host.ts";
import { openSandbox, workspaceAt } from "../workspace/sandbox.ts";
import { createOutputLog } from "./output-log.ts";

/** Aborting `controller` stops the job's processes. Its writes go on, for as long as the database takes them. */
export type ClaimedJob = {
  job: Job;
  task: TaskRecord;
  held: Lease;
  slot: number;
  controller: AbortController;
};

const lateLookMs = 500;

/** Runs a job of any kind, and reports its one result. */
export async function runJob(runtime: Runtime, host: Host, claimed: ClaimedJob): Promise<void> {
  const { db, dispatcher, log } = runtime;
  const { job, held, slot, controller } = claimed;
  const { signal } = controller;
  const name = { kind: job.kind, ticket: job.ticket };
  const root = join(host.places.tasks, job.taskId);
  const followed = followTask(claimed.task, () => isStep(job.kind) && controller.abort());
  let redactor = createRedactor([]);

  const persist: JobContext["persist"] = (action) =>
    pRetry(action, {
      ...{ retries: Number.POSITIVE_INFINITY, minTimeout: 1000, factor: 1 },
      shouldRetry({ error: err }) {
        if (err instanceof StaleJob) controller.abort();
        if (signal.aborted || !isPassing(err)) return false;
        log.warn({ err, job: job.id }, "The database did not answer a job; trying again");
        return true;
      },
    });

  async function store(lines: string[]): Promise<void> {
    const tried: Tried = {};
    await persist(() => appendOutput(db, held, lines, tried)).catch((err: unknown) => {
      if (!signal.aborted) log.error({ err, job: job.id }, "Some output could not be stored");
    });
  }

  async function attempt(): Promise<JobResult> {
    const { task } = claimed;
    const { given, logins, ...secrets } = await persist(() => readSecrets(runtime, task, root));
    redactor = secrets.redactor;
    const mirror = await persist(() => runtime.repositories.mirrorWith(task, task.commit));
    const output = createOutputLog(store, redactor);
    const label = isStep(job.kind) ? null : { job: job.kind };
    const emit = (event: Output): Promise<void> => output.emit(label ? { ...event, ...label } : event);
    const { base, settings } = task;
    const env = taskVariables(task.id, runtime.env, given);
    const sandbox = openSandbox({ host, mirror, base, settings, env, redactor, slot, emit, signal, logins });
    const result = await jobKinds[job.kind]
      .run({
        ...{ ...sandbox, runtime, job, persist, workspace: workspaceAt(sandbox, root) },
        envBeforeApproval: variablesBeforeApproval(task.id, runtime.env, given),
        watchTask: followed.watch,
        get task() {
          return followed.latest();
        },
        async report(progress) {
          await output.flush();
          const command = { ...progress, job: name };
          followed.update(
            await persist(() => applyCommand(db, task.id, command, (tx) => requireLease(tx, held))),
          );
        },
      })
      .finally(output.close);
    return result.type === "park"
      ? { ...result, message: redactor.redact(sandbox.explain(result.message)) }
      : result;
  }

  function toFailure(error: unknown): JobResult {
    const err = maskedError(error, redactor.redact);
    if (!signal.aborted) log.error({ err, job: job.id }, "A job failed");
    return { type: "fail", cause: err.message };
  }

  async function finish(result: JobResult): Promise<void> {
    // An abort shows up as any kind of trouble, and is none of the task's.
    const isCutShort = signal.aborted && (result.type === "park" || result.type === "fail");
    const command = { ...(isCutShort ? ({ type: "release" } as const) : result), job: name };
    await persist(() => dispatcher.dispatch(job.taskId, command, (tx, after) => endLease(tx, held, after)));
  }

  async function refresh(): Promise<void> {
    // Without it, a message waits for the next turn, and a pause for the step's next report.
    await persist(() => findTask(db, job.taskId)).then(followed.update, () => {});
  }

  const unsubscribe = runtime.notifications.subscribe((item) => {
    if (isStep(job.kind) && (item === null || (item.isForStep && item.taskId === job.taskId))) void refresh();
  });
  // A notification may have come between the claim and now.
  const lateLook = isStep(job.kind) ? setTimeout(refresh, lateLookMs) : undefined;
  // A step that lost its lease keeps the task's folders to itself until its processes have stopped.
  const running = isStep(job.kind) ? inTurn(lockOf(job.taskId), attempt) : attempt();
  const result = await running.catch(toFailure);
  unsubscribe();
  clearTimeout(lateLook);
  await finish(result)
    .catch((error: unknown) => finish(toFailure(error)))
    .catch((err: unknown) => {
      // The reconciler takes the job back.
      if (!(rootCause(err) instanceof StaleJob))
        log.error({ err, job: job.id }, "A job could not report its end");
    });
}

type Followed = { latest(): TaskRecord; update(task: TaskRecord): void; watch: JobContext["watchTask"] };

/** The newest state of a task that its job has seen. Reads can overtake each other. */
function followTask(first: TaskRecord, onPause: () => void): Followed {
  const listeners = new Set<() => void>();
  let latest = first;
  return {
    latest: () => latest,
    update(task) {
      if (task.seq <= latest.seq) return;
      latest = task;
      if (task.isPausing) onPause();
      for (const listener of listeners) listener();
    },
    watch(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** For whoever touches a task's folders. */
export function lockOf(taskId: string): string {
  return `task ${taskId}`;
}
