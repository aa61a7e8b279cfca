import { randomUUID } from "node:crypto";
import { totalmem } from "node:os";
import { limitsFor } from "@shonin/core/project/units";
import { Refusal } from "@shonin/core/task/commands";
import { isStep } from "@shonin/core/task/jobs";
import { type JobKind, sideJobs, steps } from "@shonin/core/task/states";
import { jobKinds, type Needs } from "../jobs/kinds.ts";
import type { Runtime } from "../runtime.ts";
import { type Barred, claimJob, type Picked, pickJob } from "../store/claims.ts";
import { applyCommand } from "../store/commands.ts";
import { liveLeases } from "../store/jobs.ts";
import type { ClaimedJob } from "./run-job.ts";

export type Scheduler = {
  /** Starts every job that is due and has room, in the fair order. Never rejects. */
  fill(): Promise<void>;
  runs(jobId: string): boolean;
  holds(lease: string): boolean;
  /** Stops the jobs that were called off or taken back. Default: of every task. */
  abortStale(taskId?: string): Promise<void>;
  /** Starts no more, stops the side jobs or all, and resolves once every job has ended. */
  drain(abort: "side_jobs" | "all"): Promise<void>;
};

export type SchedulerOptions = {
  worker: string;
  /** Steps at once. */
  concurrency: number;
  /** What the caps of the running jobs may add up to. */
  memoryBytes?: number;
  /** Whether this worker should leave a repository's jobs to another. */
  leaves(repo: string): Promise<boolean>;
  run(claimed: ClaimedJob): Promise<void>;
};

/** `ended` is null until the claim is in the database. */
type Running = Pick<ClaimedJob, "job" | "held" | "slot" | "controller"> & {
  needs: Needs;
  bytes: number;
  ended: Promise<void> | null;
};

/** The rest is for the daemon and for whatever else the machine is doing. */
const shareOfMemory = 0.8;
/** Of the jobs that need no place, which are mostly pushes. */
const mostBesides = 16;

/** Decides what one worker runs. The database is asked each time, so limits and fairness hold across workers. */
export function createScheduler({ db, dispatcher, log }: Runtime, options: SchedulerOptions): Scheduler {
  const { worker, concurrency } = options;
  const { memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity) * shareOfMemory } =
    options;
  const running = new Set<Running>();
  const those = (test: (each: Running) => unknown): Running[] => [...running].filter(test);
  let isDraining = false;
  let last = Promise.resolve();
  let queued: Promise<void> | null = null;

  /** One pass runs at a time, and all who ask during it share the next. */
  function fill(): Promise<void> {
    queued ??= last.then(() => {
      queued = null;
      return startDueJobs().catch((err: unknown) => log.warn({ err }, "No job could be claimed"));
    });
    last = queued;
    return last;
  }

  async function startDueJobs(): Promise<void> {
    const barred: Barred = {
      ...{ ids: [...running].map(({ job }) => job.id), repos: [], kinds: [] },
      slots: { kinds: kindsThat(({ slot }) => slot), repos: [] },
      lastKinds: kindsThat(({ slot }) => slot === "spare"),
    };
    while (!isDraining && running.size < concurrency + mostBesides) {
      const isFull = those(({ needs }) => needs.place).length >= concurrency;
      const kinds = [...barred.kinds, ...kindsThat(({ place }) => isFull && place)];
      const next = await pickJob(db, worker, { ...barred, kinds });
      if (!next || isDraining) return;
      barred.ids.push(next.job.id);
      if (await options.leaves(next.job.repo)) barred.repos.push(next.job.repo);
      else await startIfRoom(next, barred);
    }
  }

  async function startIfRoom({ job, task, limitedUntil }: Picked, barred: Barred): Promise<void> {
    const needs: Needs = job.isShared ? {} : jobKinds[job.kind];
    const rivals = needs.slot ? those((each) => each.needs.slot && each.job.repo === job.repo) : [];
    if (rivals.length >= task.settings.testConcurrency) {
      barred.slots.repos.push(job.repo);
      const spare = needs.slot === "own" && rivals.find((each) => each.needs.slot === "spare");
      if (spare) return spare.controller.abort();
      if (job.delay === null || job.delay === "test_slot" || job.delay === "baseline") return;
      const { kind, ticket } = job;
      await applyCommand(db, task.id, { type: "explain_delay", job: { kind, ticket }, for: "test_slot" });
      return;
    }

    const bytes = needs.memory ? limitsFor(task.settings, needs.memory).memoryBytes : 0;
    const promised = [...running].reduce((sum, each) => sum + each.bytes, 0);
    // An idle worker takes a job of any size, and no smaller job overtakes one that waits for room.
    if (bytes > 0 && promised > 0 && promised + bytes > memoryBytes) {
      barred.kinds.push(...kindsThat(({ memory }) => memory));
      if (needs.slot !== "spare") those((each) => each.needs.slot === "spare")[0]?.controller.abort();
      return;
    }

    if (isDraining) return;
    let slot = 0;
    while (rivals.some((each) => each.slot === slot)) slot += 1;
    const held = { id: job.id, taskId: task.id, lease: randomUUID() };
    await start(
      { job, held, slot, needs, bytes, controller: new AbortController(), ended: null },
      limitedUntil,
    );
  }

  async function start(entry: Running, limitedUntil: string | undefined): Promise<void> {
    const { job, held } = entry;
    // Before the claim, so that the reconciler never sees a lease that nobody holds.
    running.add(entry);
    try {
      const claimed = await claimJob(db, job, { worker, limitedUntil, lease: held.lease });
      if (claimed.job.lease === null) return void dispatcher.enqueue(claimed.task);
      entry.ended = options.run({ ...entry, ...claimed }).finally(() => {
        running.delete(entry);
        void fill();
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    } finally {
      if (entry.ended === null) running.delete(entry);
    }
  }

  return {
    fill,
    runs: (id) => those(({ job }) => job.id === id).length > 0,
    holds: (lease) => those(({ held }) => held.lease === lease).length > 0,
    async abortStale(only) {
      const asked = those(({ held, ended }) => ended && held.taskId === (only ?? held.taskId));
      if (asked.length === 0) return;
      const live = await liveLeases(
        db,
        asked.map(({ held }) => held),
      );
      for (const { held, controller } of asked) if (!live.includes(held.lease)) controller.abort();
    },
    async drain(abort) {
      isDraining = true;
      for (const { job, controller } of running) if (abort === "all" || !isStep(job.kind)) controller.abort();
      await last;
      await Promise.all([...running].map(({ ended }) => ended));
    },
  };
}

function kindsThat(test: (needs: Needs) => unknown): JobKind[] {
  return [...steps, ...sideJobs].filter((kind) => test(jobKinds[kind]));
}
