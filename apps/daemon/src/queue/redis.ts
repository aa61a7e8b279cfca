import { isIP } from "node:net";
import { createRedisBackend } from "bullmq";
import { Redis } from "ioredis";
import { addressOf, connectionError } from "../database/address.ts";
import type { Backend } from "./backend.ts";
import { isSettledWithin } from "./deadline.ts";

const VARIABLE = "SHONIN_REDIS_URL";
const CONNECT_TIMEOUT_MS = 10_000;

export async function openRedisBackend(url: string, onError: (error: Error) => void): Promise<Backend> {
  const server = `Redis at ${addressOf(url, VARIABLE, ["redis", "rediss"])}`;
  const client = await connect(url).catch((error: unknown) => {
    throw connectionError(server, VARIABLE, error);
  });
  client.on("error", onError);
  const assertConnected = (): void => {
    if (client.status !== "ready") throw connectionError(server, VARIABLE, "the connection was lost");
  };
  return {
    factory: createRedisBackend as Backend["factory"],
    options: { connection: client, prefix: "shonin" },
    assertConnected,
    async ping() {
      assertConnected();
      await client.ping();
    },
    close: async () => client.disconnect(),
  };
}

async function connect(url: string): Promise<Redis> {
  const { protocol, hostname } = new URL(url);
  // A managed Redis finds its certificate and its customer by this name. TLS allows no address there.
  const isNamed = protocol === "rediss:" && isIP(hostname.replace(/^\[|\]$/g, "")) === 0;
  const client = new Redis(url, {
    ...(isNamed && { tls: { servername: hostname } }),
    // Workers need their commands to wait out an outage.
    maxRetriesPerRequest: null,
    retryStrategy: (attempts) => Math.min(attempts * 100, 1000),
    // Closing a connection that is already lost would otherwise keep the process alive for two seconds.
    disconnectTimeout: 100,
  }).setMaxListeners(0);
  const ready = new Promise((resolve, reject) => client.once("ready", resolve).on("error", reject));
  try {
    if (!(await isSettledWithin(ready, CONNECT_TIMEOUT_MS))) throw new Error("it did not answer");
    await ready;
    return client;
  } catch (error) {
    client.disconnect();
    throw error;
  }
}
