import type { Client } from "@shonin/client/client";
import type { PrunedFrame, TaskEvent } from "@shonin/core/api/events";
import { say, warn } from "../terminal/output.ts";
import { dim } from "../terminal/style.ts";

const patienceMs = 120_000;

/** A task's events, through a restart of the daemon, which the person is told about. */
export async function* taskEvents(
  client: Client,
  id: string,
  options: { after?: number; until?: "settled" | "idle"; signal?: AbortSignal },
): AsyncGenerator<TaskEvent | PrunedFrame> {
  let wasLost = false;
  const onConnection = (isConnected: boolean): void => {
    if (!isConnected) warn("Lost the daemon. Waiting for it to come back.");
    else if (wasLost) say(dim("The daemon is back."));
    wasLost = !isConnected;
  };
  for await (const frame of client.followTask(id, { ...options, onConnection, giveUpAfterMs: patienceMs })) {
    if (frame.type !== "end") yield frame;
  }
  options.signal?.throwIfAborted();
}
