import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "@shonin/core/task/commands";
import { DrizzleQueryError } from "drizzle-orm";
import type { Logger } from "../logger.ts";

/** A worker's hold on one step of one task. */
export type Lease = {
  token: number;
  signal: AbortSignal;
  /** Stops the step's processes. Its writes go on, for as long as the database takes them. */
  abort(): void;
  /** Tries a write until the database takes or refuses it. A refusal means that the lease is gone, and aborts. */
  write<Result>(action: () => Promise<Result>): Promise<Result>;
  /** Waits out the database's trouble, which is none of the task's. Any other error is thrown. */
  read<Result>(action: () => Promise<Result>): Promise<Result>;
};

const retryMs = 1000;

export function createLease(token: number, log: Logger): Lease {
  const controller = new AbortController();
  return {
    token,
    signal: controller.signal,
    abort: () => controller.abort(),
    async read(action) {
      while (true) {
        try {
          return await action();
        } catch (err) {
          if (controller.signal.aborted || !(err instanceof DrizzleQueryError)) throw err;
          log.warn({ err }, "The database did not answer a step; trying again");
          await sleep(retryMs);
        }
      }
    },
    async write(action) {
      while (true) {
        try {
          return await action();
        } catch (err) {
          if (err instanceof Refusal) controller.abort();
          if (controller.signal.aborted) throw err;
          log.warn({ err }, "The database did not take a step's write; trying again");
          await sleep(retryMs);
        }
      }
    },
  };
}
