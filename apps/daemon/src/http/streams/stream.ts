import type { EndFrame } from "@shonin/core/api/events";
import type { State } from "@shonin/core/task/states";
import type { FastifyReply } from "fastify";
import type { Logger } from "../../logger.ts";
import type { Feed } from "./feeds.ts";

/** Sends a feed from `after` until the client leaves, or `endFrame` gives one for the state that it has caught up to. */
export async function streamFeed(
  reply: FastifyReply,
  log: Logger,
  feed: Feed,
  after: number,
  endFrame: (state: State, position: number) => Promise<EndFrame | null>,
): Promise<void> {
  const { sse, raw } = reply;
  let position = after;
  let hasMore = true;
  let wake = (): void => {};
  const unwatch = feed.watch(() => {
    hasMore = true;
    wake();
  });
  sse.onClose(() => wake());
  raw.on("drain", () => wake());
  sse.sendHeaders();
  raw.flushHeaders();

  try {
    // A client that left during authentication never fires `onClose`, so the socket is asked too.
    while (sse.isConnected && !raw.destroyed) {
      if (!hasMore || raw.writableNeedDrain) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        continue;
      }
      hasMore = false;
      const batch = await feed.read(position);
      hasMore ||= batch.hasMore;
      position = batch.lastId;
      // Written raw, so that one serialisation serves every client.
      if (batch.frames.length > 0) raw.write(batch.frames);
      const end = batch.endsIn && (await endFrame(batch.endsIn, position));
      if (end) return void raw.write(`event: end\ndata: ${JSON.stringify(end)}\n\n`);
    }
  } catch (err) {
    log.warn({ err }, "A stream was closed, for its client to resume");
  } finally {
    unwatch();
    sse.close();
  }
}
