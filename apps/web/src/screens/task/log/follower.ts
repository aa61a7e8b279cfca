import { client } from "../../../api/client.ts";
import { createFold, type Folded } from "./fold.ts";

export type Log = Folded & {
  /** Until the log has come as far as the task had when its screen opened. */
  isLoading: boolean;
  isConnected: boolean;
  error: Error | null;
};

export type Follower = {
  subscribe(listener: () => void): () => void;
  read(): Log;
  /** Says that the task has come as far as `seq`, which reopens a stream that had ended. */
  reach(seq: number): void;
};

/** A browser allows six connections to a host, so one is held only while a visible page shows a moving task. */
export function createFollower(id: string, openedAtSeq: number): Follower {
  const fold = createFold();
  const listeners = new Set<() => void>();
  const status: Pick<Log, "isConnected" | "error"> = { isConnected: true, error: null };
  let log = current();
  let connection: AbortController | null = null;
  let wanted = 0;
  let endedAt = -1;
  let isScheduled = false;

  function current(): Log {
    const folded = fold.read();
    return { ...folded, ...status, isLoading: folded.lastSeq < openedAtSeq && !status.error };
  }

  function publish(): void {
    if (isScheduled) return;
    isScheduled = true;
    requestAnimationFrame(() => {
      isScheduled = false;
      log = current();
      for (const listener of listeners) listener();
    });
  }

  function onConnection(isConnected: boolean): void {
    Object.assign(status, { isConnected, error: null });
    publish();
  }

  /** No field of a task says that setup is running, so an idle stream would end in the middle of it. */
  function isPreparing(): boolean {
    return fold.read().jobs.some(({ job, hasEnded }) => job === "prepare" && !hasEnded);
  }

  async function readStream(signal: AbortSignal, until?: "idle"): Promise<void> {
    const after = fold.read().lastSeq;
    for await (const frame of client.followTask(id, { after, until, signal, onConnection })) {
      if (signal.aborted) return;
      if (frame.type !== "end") fold.add(frame);
      publish();
      if (!until && "state" in frame && !isPreparing()) return;
    }
  }

  async function follow(signal: AbortSignal): Promise<void> {
    const askedAt = wanted;
    try {
      await readStream(signal, "idle");
      if (!signal.aborted && isPreparing()) await readStream(signal);
    } catch (error) {
      status.error = error instanceof Error ? error : new Error(String(error));
      publish();
    }
    if (signal.aborted) return;
    endedAt = askedAt;
    connection = null;
    adjust();
  }

  function adjust(): void {
    if (listeners.size === 0 || document.hidden) {
      connection?.abort();
      connection = null;
    } else if (!connection && wanted > endedAt) {
      connection = new AbortController();
      void follow(connection.signal);
    }
  }

  return {
    read: () => log,
    reach(seq) {
      wanted = Math.max(wanted, seq);
      adjust();
    },
    subscribe(listener) {
      listeners.add(listener);
      document.addEventListener("visibilitychange", adjust);
      adjust();
      return () => {
        listeners.delete(listener);
        if (listeners.size === 0) document.removeEventListener("visibilitychange", adjust);
        adjust();
      };
    },
  };
}
