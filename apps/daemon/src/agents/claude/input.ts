import { randomUUID } from "node:crypto";
import { PassThrough, type Readable } from "node:stream";
import { mediaTypeOf } from "@shonin/core/text/picture";
import type { Turn } from "../agent.ts";

/** The CLI's stdin. It stays open through the turn, and the CLI exits only once it has ended. */
export type Input = {
  stdin: Readable;
  send(message: object): void;
  /** A person's message, which the CLI holds until its next tool call or its answer. */
  say(id: number, text: string): void;
  /** The CLI no longer holds the message with that uuid. Gives the person's id for it. */
  settle(uuid: string): number | undefined;
  /** False if the input has ended. */
  interrupt(): boolean;
  /** Unless the CLI still holds a message, which gets an answer of its own. */
  endIfIdle(): void;
};

export function openInput({ prompt, pictures }: Turn): Input {
  const stdin = new PassThrough();
  const held = new Map<string, number>();
  const send = (message: object): void =>
    void (stdin.writable && stdin.write(`${JSON.stringify(message)}\n`));
  // A leading slash would run a slash command, which reports success without calling the model.
  const text = /^\s*\//.test(prompt) ? `The task:\n\n${prompt}` : prompt;
  const images = pictures.map((bytes) => ({
    type: "image",
    source: { type: "base64", media_type: mediaTypeOf(bytes), data: bytes.toString("base64") },
  }));
  send({ type: "user", message: { role: "user", content: [...images, { type: "text", text }] } });
  return {
    stdin,
    send,
    say(id, content) {
      const uuid = randomUUID();
      if (stdin.writable) held.set(uuid, id);
      send({ type: "user", uuid, message: { role: "user", content } });
    },
    settle(uuid) {
      const id = held.get(uuid);
      held.delete(uuid);
      return id;
    },
    interrupt(): boolean {
      if (!stdin.writable) return false;
      // Otherwise the CLI would go on with a message that it holds.
      const request = { subtype: "interrupt", cancel_queued: true };
      send({ type: "control_request", request_id: "stop", request });
      stdin.end();
      return true;
    },
    endIfIdle: () => void (held.size === 0 && stdin.end()),
  };
}
