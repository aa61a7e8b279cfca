import { createParser, type EventSourceMessage } from "eventsource-parser";
import { ApiError, type Connection, type Request, send } from "./request.ts";

export type FollowOptions = {
  /** The last `seq` already seen. The stream of all tasks also takes "now". */
  after?: number | "now";
  signal?: AbortSignal;
  /** Called when the connection is lost, and when it is made or back. */
  onConnection?: (isConnected: boolean) => void;
  /** How long to go on trying once it is lost. Default: for ever. */
  giveUpAfterMs?: number;
};

const retryMs = 300;
/** Three of the daemon's heartbeats. A connection that a sleep or a router dropped says nothing at all. */
const maxSilenceMs = 45_000;

export async function* follow<Frame>(
  connection: Connection,
  request: Request,
  options: FollowOptions,
): AsyncGenerator<Frame> {
  let after = options.after ?? 0;
  let lostAt: number | null = null;

  while (true) {
    try {
      const response = await send(connection, {
        ...request,
        query: { ...request.query, after },
        signal: options.signal,
      });
      lostAt = null;
      options.onConnection?.(true);
      for await (const message of readMessages(response)) {
        if (message.id) after = Number(message.id);
        yield JSON.parse(message.data);
        if (message.event === "end") return;
      }
    } catch (error) {
      if (options.signal?.aborted) return;
      const isRefusal = error instanceof ApiError && error.status < 500 && error.status !== 429;
      if (isRefusal || (lostAt !== null && Date.now() - lostAt > (options.giveUpAfterMs ?? Infinity)))
        throw error;
    }
    if (lostAt === null) options.onConnection?.(false);
    lostAt ??= Date.now();
    await new Promise((resolve) => setTimeout(resolve, retryMs));
  }
}

async function* readMessages(response: Response): AsyncGenerator<EventSourceMessage> {
  const reader = response.body?.getReader();
  if (!reader) return;
  const hangUp = (): Promise<void> => reader.cancel().catch(() => {});
  const messages: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => messages.push(message) });
  const decoder = new TextDecoder();
  try {
    while (true) {
      const silence = setTimeout(hangUp, maxSilenceMs);
      const { done, value } = await reader.read().finally(() => clearTimeout(silence));
      if (done) return;
      parser.feed(decoder.decode(value, { stream: true }));
      yield* messages.splice(0);
    }
  } finally {
    await hangUp();
  }
}
