import type { State } from "@shonin/core/task/states";
import type { Db } from "../../database/database.ts";
import { eventsPerRead, readLifecycleEvents, readTaskLog, type StoredEvent } from "../../store/log.ts";
import type { Notifications } from "../../store/notifications.ts";

/** The next stretch of a stream. `endsIn` is the task's state, if its log ends here. */
export type Batch = { frames: Buffer; lastId: number; hasMore: boolean; endsIn: State | null };

export type Feed = {
  read(after: number): Promise<Batch>;
  /** Calls back whenever there may be more to read, until the returned function is called. */
  watch(onMore: () => void): () => void;
};

type Shared = { watchers: Set<() => void>; reads: Map<number, Promise<Batch>> };

/**
 * Every client reads the stored log at its own pace, so a slow one holds one batch and never misses an event.
 * Clients at the same place share one query and one buffer. A null task is the stream of all tasks.
 */
export function createFeeds(db: Db, notifications: Notifications): { join(taskId: string | null): Feed } {
  const feeds = new Map<string | null, Shared>();

  function wake(feed: Shared | undefined): void {
    // A read that began before this notification may not include it, so nobody else may join that read.
    feed?.reads.clear();
    for (const watcher of feed?.watchers ?? []) watcher();
  }

  notifications.subscribe((item) => {
    if (item === null) return feeds.forEach(wake);
    wake(feeds.get(item.taskId));
    if (item.kind === "lifecycle") wake(feeds.get(null));
  });

  return {
    join: (taskId) => ({
      watch(onMore) {
        const feed = feeds.get(taskId) ?? { watchers: new Set(), reads: new Map() };
        feeds.set(taskId, feed);
        feed.watchers.add(onMore);
        return () => {
          feed.watchers.delete(onMore);
          if (feed.watchers.size === 0) feeds.delete(taskId);
        };
      },
      read(after) {
        const reads = feeds.get(taskId)?.reads;
        const read = reads?.get(after) ?? readBatch(db, taskId, after).finally(() => reads?.delete(after));
        reads?.set(after, read);
        return read;
      },
    }),
  };
}

async function readBatch(db: Db, taskId: string | null, after: number): Promise<Batch> {
  if (taskId === null) return toBatch(await readLifecycleEvents(db, after), after);
  const { events, lastSeq, state } = await readTaskLog(db, taskId, after);
  const batch = toBatch(events, after);
  const endsHere = batch.lastId === Math.max(after, lastSeq);
  return { ...batch, hasMore: !endsHere, endsIn: endsHere ? state : null };
}

function toBatch(events: StoredEvent[], after: number): Batch {
  return {
    frames: Buffer.from(events.map(({ id, json }) => `id: ${id}\ndata: ${json}\n\n`).join("")),
    lastId: events.at(-1)?.id ?? after,
    hasMore: events.length === eventsPerRead,
    endsIn: null,
  };
}
