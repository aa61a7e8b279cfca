import { EventEmitter, once } from "node:events";
import { accountKey } from "@shonin/core/accounts/key";
import { limitsFor } from "@shonin/core/project/units";
import { Refusal } from "@shonin/core/task/commands";
import type { TaskRecord } from "@shonin/core/task/record";
import { agentSteps } from "@shonin/core/task/states";
import type { Services } from "../services.ts";
import { readLimit } from "../store/account-usage.ts";
import { claimStep, pickTask } from "../store/claims.ts";
import type { Bench } from "./bench.ts";
import type { Leases } from "./leases.ts";
import { runStep } from "./run-step.ts";

export type Scheduler = {
  /** Starts steps until none is due or there is no room. Says which it was, and never rejects. */
  fill(): Promise<"idle" | "full">;
  untilRoom(): Promise<void>;
  /** Starts no more, and resolves once those that are running have ended. */
  drain(): Promise<void>;
};

/** Decides what one worker runs. The database is asked each time, so the order of jobs starves nobody. */
export function createScheduler(
  services: Services,
  bench: Bench,
  leases: Leases,
  concurrency: number,
): Scheduler {
  const { db, dispatcher, log } = services;
  // A step that lost its lease stays here while it stops its processes, which keeps its folders to itself.
  const running = new Map<string, Promise<void>>();
  const room = new EventEmitter();
  let isDraining = false;
  let last: ReturnType<Scheduler["fill"]> = Promise.resolve("idle");
  let queued: typeof last | null = null;

  /** One pass runs at a time, and all who ask during it share the next. */
  function fill(): typeof last {
    queued ??= last.then(async () => {
      queued = null;
      const result = await startDueSteps().catch((err: unknown) => {
        log.warn({ err }, "No step could be claimed");
        return "idle" as const;
      });
      if (result === "idle") room.emit("free");
      return result;
    });
    last = queued;
    return last;
  }

  async function startDueSteps(): Promise<"idle" | "full"> {
    const tried: string[] = [];
    while (!isDraining && running.size < concurrency) {
      const task = await pickTask(db, bench.id, [...running.keys(), ...tried]);
      if (!task || isDraining) return "idle";
      tried.push(task.id);
      const limitedUntil = await readLimit(db, accountKey(task.settings));
      // A test run is admitted once it has its test slot, so that waiting for one keeps nobody else out.
      const returnMemory = agentSteps.includes(task.machine.step)
        ? bench.admission.admitNow(limitsFor(task.settings, "agent").memoryBytes)
        : () => {};
      if (!returnMemory) break;
      await start(task, returnMemory, limitedUntil);
    }
    return "full";
  }

  async function start(
    { id, machine: { ticket } }: TaskRecord,
    returnMemory: () => void,
    limitedUntil?: string,
  ): Promise<void> {
    const lease = leases.open(id, ticket);
    const release = (): void => {
      leases.close(id);
      returnMemory();
    };
    const task = await claimStep(db, id, { type: "claim", ticket, worker: bench.id, limitedUntil }).catch(
      (error: unknown) => {
        if (error instanceof Refusal) return null;
        release();
        throw error;
      },
    );
    if (task?.waiting?.for === "rate_limit") void dispatcher.enqueue(task);
    if (!task?.machine.lease) return release();

    leases.confirm(id);
    const step = bench.folderSlots
      .take(id, 1)
      .then((folder) => runStep(services, bench, task, lease).finally(folder.release))
      .catch((err: unknown) => {
        if (!(err instanceof Refusal)) log.error({ err, task: id }, "A step could not report its result");
      })
      .then(() => {
        release();
        running.delete(id);
        void fill();
      });
    running.set(id, step);
  }

  return {
    fill,
    untilRoom: async () => void (isDraining || (await once(room, "free"))),
    async drain() {
      isDraining = true;
      room.emit("free");
      await last;
      await Promise.all(running.values());
    },
  };
}
