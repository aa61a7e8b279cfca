import { type SQL, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";

/** Says that events were committed, not which. Null means that news may have been missed, so look at everything. */
export type NewsItem = { taskId: string; kind: "lifecycle" | "output" } | null;

export type News = {
  subscribe(listener: (item: NewsItem) => void): () => void;
  close(): Promise<void>;
};

const channel = "shonin_events";

/** A column to select. Postgres delivers the item on commit, to every process. */
export function announcement(item: NonNullable<NewsItem>): SQL {
  return sql`pg_notify(${channel}, ${JSON.stringify(item)})`;
}

export async function openNews(database: Database): Promise<News> {
  const listeners = new Set<(item: NewsItem) => void>();
  const tell = (item: NewsItem): void => {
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
