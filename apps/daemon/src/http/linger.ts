import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import type { FastifyReply } from "fastify";

const lingerMs = 5000;

/**
 * Closing a socket that has unread bytes resets it, and a client or proxy that is still sending then loses
 * the answer. So an early answer leaves whole and at once, but ends only when the request has.
 */
export function sendLingering(reply: FastifyReply, body: string): FastifyReply {
  const request = reply.request.raw;
  if (request.complete) return reply.send(body);
  return reply.header("content-length", Buffer.byteLength(body)).send(Readable.from(linger(body, request)));
}

async function* linger(body: string, request: IncomingMessage): AsyncGenerator<string> {
  yield body;
  // Whether the client left or the time ran out, the answer ends.
  await finished(request.resume(), { signal: AbortSignal.timeout(lingerMs) }).catch(() => {});
}
