import { type SQL, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";

/** Says that events were committed, not which. Null means that some may have been missed, so look at everything. */
export type Notification = {
  taskId: string;
  /** `removal` is of a project, and names no task. */
  kind: "lifecycle" | "output" | "removal";
  /** A person has something for the running step. */
  isForStep?: boolean;
} | null;

export type Notifications = {
  subscribe(listener: (item: Notification) => void): () => void;
  close(): Promise<void>;
};

const channel = "shonin_events";

/** A column to select. Postgres delivers the item on commit, to every process. */
export function announcement(item: NonNullable<Notification>): SQL {
  return sql`pg_notify(${channel}, ${JSON.stringify(item)})`;
}

export async function openNotifications(database: Database): Promise<Notifications> {
  const listeners = new Set<(item: Notification) => void>();
  const tell = (item: Notification): void => {
    for (const listener of listeners) listener(item);
  };
  const close = await database.listen(
    channel,
    (payload) => tell(JSON.parse(payload)),
    () => tell(null),
  );
  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    close,
  };
}
