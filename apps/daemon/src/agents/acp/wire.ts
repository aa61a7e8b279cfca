import { PassThrough, type Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import type { AgentEvent } from "@shonin/core/agent/events";
import { parseJson } from "@shonin/core/text/json";
import { z } from "zod";

/** Joins the SDK to a command. The SDK's own framing drops a line that is not JSON, which is often the cause. */
export type Wire = {
  stream: Stream;
  stdin: Readable;
  /** Gives an event for a line that is outside the protocol. */
  read(line: string, output: "stdout" | "stderr"): Promise<AgentEvent[]>;
  endInput(): void;
  /** The last of those lines. */
  tail(): string;
};

const TAIL_LENGTH = 2000;
const envelope = z.object({ jsonrpc: z.literal("2.0") });

export function createWire(): Wire {
  const stdin = new PassThrough();
  let incoming: ReadableStreamDefaultController<AnyMessage> | null = null;
  let tail = "";

  return {
    stdin,
    stream: {
      readable: new ReadableStream({
        start(controller): void {
          incoming = controller;
        },
        cancel(): void {
          incoming = null;
        },
      }),
      writable: new WritableStream({
        write(message): void {
          if (stdin.writable) stdin.write(`${JSON.stringify(message)}\n`);
        },
      }),
    },
    async read(line, output): Promise<AgentEvent[]> {
      if (line.trim() === "") return [];
      const message = output === "stdout" ? parseJson(line) : null;
      if (!envelope.safeParse(message).success) {
        tail = `${tail}\n${line}`.slice(-TAIL_LENGTH);
        return [{ type: output === "stdout" ? "agent_raw" : "agent_stderr", text: line }];
      }
      incoming?.enqueue(message as AnyMessage);
      // The SDK handles messages concurrently, so an answer could overtake the update before it.
      await setImmediate();
      return [];
    },
    endInput: () => void stdin.end(),
    tail: () => tail.trim().toWellFormed(),
  };
}
