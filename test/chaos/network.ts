import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "@shonin/client/client";
import { ApiError, UnreachableError } from "@shonin/client/request";

/** What lies between people and the servers: each request goes to any that is up, and streams can be cut. */
export function createNetwork(cluster, random, signal) {
  const streams = new Set();
  const traffic = { retries: 0, connections: 0 };

  function url() {
    const up = cluster.servers.filter((server) => server.isUp);
    if (up.length === 0) throw new UnreachableError("Every server is down.");
    return random.pick(up).url;
  }

  // The client is not told, so it is the client's own resuming that is tested.
  async function fetchStream(address, init) {
    const line = new AbortController();
    const response = await fetch(address, { ...init, signal: line.signal });
    if (!response.ok) return response;
    const cut = () => streams.delete(cut) && line.abort();
    streams.add(cut);
    traffic.connections += 1;
    const { readable, writable } = new TransformStream();
    response.body.pipeTo(writable).then(cut, cut);
    return new Response(readable);
  }

  const dropStreams = () => [...streams].map((cut) => cut()).length;
  signal.addEventListener("abort", dropStreams);
  const client = createClient({ url, token: cluster.token });
  const streamingUrl = () => signal.throwIfAborted() ?? url();

  return {
    traffic,
    /** Gives how many were open. */
    dropStreams,
    streaming: createClient({ url: streamingUrl, token: cluster.token, fetch: fetchStream }),
    /** Asks until a server answers or refuses. A request that got no answer may have taken effect. */
    async ask(request) {
      while (true) {
        try {
          return await request(client);
        } catch (error) {
          if (error instanceof ApiError && error.status < 500) throw error;
          traffic.retries += 1;
          await sleep(200, undefined, { signal });
        }
      }
    },
  };
}
