import type { LifecycleEvent } from "@shonin/core/api/events";
import { client } from "./client.ts";
import { isSignedOut } from "./queries.ts";

export type News =
  | { type: "changed"; taskId: string; isNew: boolean }
  | { type: "connected" }
  | { type: "lost" }
  | { type: "signed_out" };

type Listeners = {
  /** Called in every tab. */
  onNews: (news: News) => void;
  /** Called only in the tab that holds the connection. */
  onEvent: (event: LifecycleEvent) => void;
};

const name = "shonin-feed";
const retryMs = 2000;

/** A browser allows six connections to a host, so one tab follows the daemon and tells the others. */
export function joinFeed({ onNews, onEvent }: Listeners, signal: AbortSignal): void {
  // Locks need HTTPS or localhost.
  if (!navigator.locks) {
    whileVisible((visible) => follow({ onNews, onEvent }, visible), signal);
    return;
  }
  const channel = new BroadcastChannel(name);
  let connection: News | null = null;
  const tell = (news: News): void => {
    if (signal.aborted) return;
    if (news.type !== "changed") connection = news;
    channel.postMessage(news);
    onNews(news);
  };
  channel.onmessage = ({ data }: MessageEvent<News | "joined">) => {
    if (data !== "joined") onNews(data);
    else if (connection) channel.postMessage(connection);
  };
  channel.postMessage("joined");
  signal.addEventListener("abort", () => channel.close());
  navigator.locks
    .request(name, { signal }, () => follow({ onNews: tell, onEvent }, signal))
    .catch((error: unknown) => signal.aborted || reportError(error));
}

/** The daemon leaves an open stream open, so other tabs would not notice. */
export function announceSignOut(): void {
  const channel = new BroadcastChannel(name);
  channel.postMessage({ type: "signed_out" } satisfies News);
  channel.close();
}

async function follow({ onNews, onEvent }: Listeners, signal: AbortSignal): Promise<void> {
  const onConnection = (isConnected: boolean): void => {
    if (!signal.aborted) onNews({ type: isConnected ? "connected" : "lost" });
  };
  while (!signal.aborted) {
    try {
      for await (const event of client.followAll({ after: "now", signal, onConnection })) {
        onNews({ type: "changed", taskId: event.taskId, isNew: event.type === "created" });
        onEvent(event);
      }
    } catch (error) {
      if (isSignedOut(error)) return onNews({ type: "signed_out" });
      // A proxy may answer 404 while the daemon behind it restarts.
      onConnection(false);
      await new Promise((resolve) => setTimeout(resolve, retryMs));
    }
  }
}

function whileVisible(run: (signal: AbortSignal) => void, signal: AbortSignal): void {
  let spell = new AbortController();
  const update = (): void => {
    spell.abort();
    spell = new AbortController();
    if (!document.hidden) run(spell.signal);
  };
  document.addEventListener("visibilitychange", update, { signal });
  signal.addEventListener("abort", () => spell.abort());
  update();
}
