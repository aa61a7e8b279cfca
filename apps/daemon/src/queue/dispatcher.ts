import type { Command } from "@shonin/core/task/commands";
import { isStep, wantedJobs } from "@shonin/core/task/jobs";
import type { TaskRecord } from "@shonin/core/task/record";
import { isFinished } from "@shonin/core/task/states";
import type { Db } from "../database/database.ts";
import type { Logger } from "../logger.ts";
import { applyCommand, type Fence } from "../store/commands.ts";
import { jobId } from "../store/jobs.ts";
import { unblockedTasks } from "../store/tasks.ts";
import type { JobQueue, Queues } from "./queue.ts";

export type Dispatcher = {
  /** Applies a command, and queues the jobs that follow from it. Routes and workers both come through here. */
  dispatch(taskId: string, command: Command, fence?: Fence): Promise<TaskRecord>;
  /** Never rejects: a worker finds what could not be queued at its next heartbeat. */
  enqueue(task: TaskRecord): Promise<void>;
  /** Starts or parks the tasks whose earlier task has ended. It never rejects either. */
  advanceChains(): Promise<void>;
  /** Names this process's own worker. Its own jobs that are due then need no trip through the queue. */
  offerDirectly(worker: string, offer: () => void): void;
};

/** Each worker has a queue for the jobs that need its folders. All other jobs share one. */
export function jobQueue(queues: Queues, worker: string | null): JobQueue<{ id: string }> {
  return queues.get(worker === null ? "jobs" : `jobs-${encodeURIComponent(worker)}`);
}

export function createDispatcher(db: Db, queues: Queues, log: Logger): Dispatcher {
  let local: { worker: string; offer(): void } | undefined;

  async function enqueue(task: TaskRecord): Promise<void> {
    const waiting = wantedJobs(task).filter(({ kind }) => !(isStep(kind) && task.machine.isRunning));
    const added = waiting.map((job) => {
      const id = jobId(task.id, job);
      const delayMs = job.notBefore === null ? 0 : Date.parse(job.notBefore) - Date.now();
      if (local?.worker === job.affinity && delayMs <= 0) return local.offer();
      return jobQueue(queues, job.affinity).add(id, { id }, { delayMs });
    });
    await Promise.all(added).catch((err: unknown) =>
      log.warn({ err, task: task.id }, "A job could not be queued"),
    );
  }

  async function dispatch(taskId: string, command: Command, fence?: Fence): Promise<TaskRecord> {
    const task = await applyCommand(db, taskId, command, fence);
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

  return {
    dispatch,
    enqueue,
    advanceChains,
    offerDirectly(worker, offer) {
      local = { worker, offer };
    },
  };
}
