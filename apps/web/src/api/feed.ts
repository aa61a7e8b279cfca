import type { LifecycleEvent } from "@shonin/core/api/events";
import { client } from "./client.ts";
import { isSignedOut } from "./queries.ts";

export type FeedMessage =
  | { type: "changed"; taskId: string; isNew: boolean }
  | { type: "connected" }
  | { type: "lost" }
  | { type: "signed_out" };

type Listeners = {
  /** Called in every tab. */
  onMessage: (message: FeedMessage) => void;
  /** Called only in the tab that holds the connection. */
  onEvent: (event: LifecycleEvent) => void;
};

const name = "shonin-feed";
const retryMs = 2000;

/** A browser allows six connections to a host, so one tab follows the daemon and tells the others. */
export function joinFeed({ onMessage, onEvent }: Listeners, signal: AbortSignal): void {
  // Locks need HTTPS or localhost.
  if (!navigator.locks) {
    whileVisible((visible) => follow({ onMessage, onEvent }, visible), signal);
    return;
  }
  const channel = new BroadcastChannel(name);
  let connection: FeedMessage | null = null;
  const tell = (message: FeedMessage): void => {
    if (signal.aborted) return;
    if (message.type !== "changed") connection = message;
    channel.postMessage(message);
    onMessage(message);
  };
  channel.onmessage = ({ data }: MessageEvent<FeedMessage | "joined">) => {
    if (data !== "joined") onMessage(data);
    else if (connection) channel.postMessage(connection);
  };
  channel.postMessage("joined");
  signal.addEventListener("abort", () => channel.close());
  navigator.locks
    .request(name, { signal }, () => follow({ onMessage: tell, onEvent }, signal))
    .catch((error: unknown) => signal.aborted || reportError(error));
}

/** The daemon leaves an open stream open, so other tabs would not notice. */
export function announceSignOut(): void {
  const channel = new BroadcastChannel(name);
  channel.postMessage({ type: "signed_out" } satisfies FeedMessage);
  channel.close();
}

async function follow({ onMessage, onEvent }: Listeners, signal: AbortSignal): Promise<void> {
  const onConnection = (isConnected: boolean): void => {
    if (!signal.aborted) onMessage({ type: isConnected ? "connected" : "lost" });
  };
  while (!signal.aborted) {
    try {
      for await (const event of client.followAll({ after: "now", signal, onConnection })) {
        onMessage({ type: "changed", taskId: event.taskId, isNew: event.type === "created" });
        onEvent(event);
      }
    } catch (error) {
      if (isSignedOut(error)) return onMessage({ type: "signed_out" });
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
