import { type Check, nextChecks } from "@shonin/core/task/checks";
import type { Command } from "@shonin/core/task/commands";
import { nextStep } from "@shonin/core/task/next-step";
import type { TaskRecord } from "@shonin/core/task/record";
import { isFinished } from "@shonin/core/task/states";
import type { Db } from "../database/database.ts";
import type { Logger } from "../logger.ts";
import { applyCommand } from "../store/commands.ts";
import { unblockedTasks } from "../store/tasks.ts";
import type { JobQueue, Queues } from "./queue.ts";

/** It wakes a worker, which then asks the database whose turn it is. */
export type StepJob = { taskId?: string };
export type CheckJob = { taskId: string; check: Check; seq: number };

export type Dispatcher = {
  /** Applies a command, and queues the step that follows from it. Routes and workers both come through here. */
  dispatch(taskId: string, command: Command): Promise<TaskRecord>;
  /** Never rejects: what could not be queued now is found by the reconciler. */
  enqueue(task: TaskRecord): Promise<void>;
  /** Starts or parks the tasks whose earlier task has ended. It never rejects either. */
  advanceChains(): Promise<void>;
  /** Names this process's own worker. Its steps that are due then need no trip through the queue. */
  wakeDirectly(worker: string, wake: () => void): void;
};

/** Each worker has a queue for its own tasks. Those that have no worker yet share one. */
export function stepQueue(queues: Queues, worker: string | null): JobQueue<StepJob> {
  return queues.get(worker === null ? "steps" : `steps-${encodeURIComponent(worker)}`);
}

export function checkQueue(queues: Queues): JobQueue<CheckJob> {
  return queues.get("checks");
}

export function createDispatcher(db: Db, queues: Queues, log: Logger): Dispatcher {
  const local = new Map<string | null, () => void>();

  async function enqueue(task: TaskRecord): Promise<void> {
    const checks = nextChecks(task).map(({ check, asked: { seq } }) =>
      checkQueue(queues).add(`${task.id}-${check}-${seq}`, { taskId: task.id, check, seq }),
    );
    await Promise.all([enqueueStep(task), ...checks]).catch((err: unknown) =>
      log.warn({ err, task: task.id }, "A job could not be queued yet"),
    );
  }

  async function enqueueStep(task: TaskRecord): Promise<void> {
    const next = nextStep(task);
    if (!next) return;
    const delayMs = next.notBefore === null ? 0 : Date.parse(next.notBefore) - Date.now();
    const wake = local.get(task.machine.worker);
    if (wake && delayMs <= 0) return wake();
    await stepQueue(queues, task.machine.worker).add(
      `${task.id}-${next.ticket}`,
      { taskId: task.id },
      { delayMs },
    );
  }

  async function dispatch(taskId: string, command: Command): Promise<TaskRecord> {
    const task = await applyCommand(db, taskId, command);
    void enqueue(task);
    if (isFinished(task.state) && command.type !== "follow_on") void advanceChains();
    return task;
  }

  async function advanceChains(): Promise<void> {
    try {
      for (const { id, before } of await unblockedTasks(db))
        await dispatch(id, { type: "follow_on", before });
    } catch (err) {
      log.warn({ err }, "A chain could not be advanced yet");
    }
  }

  return { dispatch, enqueue, advanceChains, wakeDirectly: (worker, wake) => void local.set(worker, wake) };
}
