import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { streamFeed } from "./stream.ts";

test("nothing more is read for a client that has stopped reading, and it then gets every batch once", async () => {
  const raw = Object.assign(new PassThrough({ highWaterMark: 1 }), { flushHeaders() {} });
  const sse = { isConnected: true, onClose() {}, sendHeaders() {}, close: () => raw.end() };
  const reads = [];
  let announce;
  const feed = {
    watch(onMore) {
      announce = onMore;
      return () => {};
    },
    async read(after) {
      reads.push(after);
      const hasMore = after < 4;
      return {
        frames: Buffer.from(`${after + 1} `),
        lastId: after + 1,
        hasMore,
        endsIn: hasMore ? null : "done",
      };
    },
  };
  const streaming = streamFeed({ sse, raw }, console, feed, 0, (state) => ({ state }));

  // The feed does no I/O, so one turn of the event loop is enough for every read that could happen.
  await setImmediate();
  announce();
  await setImmediate();
  expect(reads).toEqual([0]);

  expect(await text(raw)).toMatch(/^1 2 3 4 5 event: end\n/);
  await streaming;
});
