import type { Db } from "../database/database.ts";
import type { Logger } from "../logger.ts";
import { tasksById } from "../store/tasks.ts";
import { createLease, type Lease } from "./lease.ts";

/** The leases of one worker, by task. */
export type Leases = {
  /** Call it before the claim, so that the reconciler never sees a claimed step that nobody runs. */
  open(taskId: string, token: number): Lease;
  /** The claim is in the database, so from now on a task without it has lost it. */
  confirm(taskId: string): void;
  close(taskId: string): void;
  isOpen(taskId: string, token: number): boolean;
  /** A cancel, or another process taking a step back, reaches a running step here. Default: every task. */
  abortLost(taskId?: string): Promise<void>;
  abortAll(): void;
};

export function createLeases(db: Db, log: Logger): Leases {
  const opened = new Map<string, Lease>();
  const confirmed = new Set<string>();
  return {
    open(taskId, token) {
      const lease = createLease(token, log);
      opened.set(taskId, lease);
      return lease;
    },
    confirm: (taskId) => void confirmed.add(taskId),
    close(taskId) {
      opened.delete(taskId);
      confirmed.delete(taskId);
    },
    isOpen: (taskId, token) => opened.get(taskId)?.token === token,
    async abortLost(only) {
      const held = new Map(
        [...opened].filter(([taskId]) => confirmed.has(taskId) && taskId === (only ?? taskId)),
      );
      if (held.size === 0) return;
      for (const task of await tasksById(db, [...held.keys()])) {
        const lease = held.get(task.id);
        if (task.machine.lease?.token !== lease?.token) lease?.abort();
      }
    },
    abortAll() {
      for (const lease of opened.values()) lease.abort();
    },
  };
}
