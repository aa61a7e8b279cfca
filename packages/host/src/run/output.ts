import type { Child } from "./spawn.ts";
import type { Command } from "./types.ts";

export type Output = {
  /** Settles once both pipes have been read to their end. */
  closed: Promise<unknown>;
  /** Reads on without waiting for the consumer, so that a slow one is not taken for a pipe held open. */
  readAhead(): void;
  /** Settles once the consumer has taken all that has been read. */
  delivered(): Promise<void>;
  /** Hands nothing more to the consumer. */
  abandon(): void;
  /** Whether the consumer failed, or was left with output still to take. */
  isIncomplete(): boolean;
};

/** More than the pipes can hold, so all that a command wrote before it ended fits. */
const READ_AHEAD_BYTES = 16 * 1024 * 1024;

/** Hands chunks to `onOutput` one at a time, in the order in which they were read. */
export function forwardOutput(child: Child, onOutput: Command["onOutput"], onFailure: () => void): Output {
  const pipes = [child.stdout, child.stderr];
  let queue = Promise.resolve();
  let queuedBytes = 0;
  let allowedBytes = 0;
  let isDropping = false;

  function regulate(): void {
    for (const pipe of pipes) {
      if (queuedBytes > allowedBytes) pipe.pause();
      else pipe.resume();
    }
  }

  async function deliver(chunk: Buffer, stream: "stdout" | "stderr"): Promise<void> {
    try {
      if (!isDropping) await onOutput(chunk, stream);
    } catch {
      isDropping = true;
      onFailure();
    }
    queuedBytes -= chunk.length;
    regulate();
  }

  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].on("data", (chunk: Buffer) => {
      queuedBytes += chunk.length;
      queue = queue.then(() => deliver(chunk, stream));
      regulate();
    });
  }

  return {
    closed: Promise.all(pipes.map((pipe) => new Promise((resolve) => pipe.once("close", resolve)))),
    readAhead(): void {
      allowedBytes = READ_AHEAD_BYTES;
      regulate();
    },
    delivered: () => queue,
    abandon(): void {
      if (queuedBytes > 0) isDropping = true;
    },
    isIncomplete: () => isDropping,
  };
}
