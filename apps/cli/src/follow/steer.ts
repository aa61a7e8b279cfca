import type { Client } from "@shonin/client/client";
import { messageOf } from "../exit.ts";
import { discardTypeahead } from "../terminal/ask.ts";
import { columns, quote } from "../terminal/layout.ts";
import { say, warn } from "../terminal/output.ts";
import { dim } from "../terminal/style.ts";
import { startTyping } from "../terminal/typing.ts";

let hasHinted = false;

/** Sends what is typed to the agent, and pauses on Esc. Gives the function that stops it. */
export function startSteering(client: Client, id: string): () => Promise<void> {
  if (!hasHinted) say(dim("Type a message to the agent and press Enter. Esc pauses the task."));
  hasHinted = true;
  let sending: Promise<unknown> = Promise.resolve();
  const stopTyping = startTyping({
    onLine(text) {
      // An answer to a question that is not on the screen yet would cost a turn.
      if (/^[a-z]?$/i.test(text)) return;
      sending = sending.then(() => client.say(id, text)).catch((error) => sayUnsent(text, messageOf(error)));
    },
    onEscape: () => void client.pause(id).catch((error: unknown) => warn(messageOf(error))),
  });
  return async () => {
    const unsent = stopTyping();
    await sending;
    if (unsent.length <= 1) return;
    sayUnsent(unsent, "You were still typing.");
    // The rest of the sentence must not reach the shell.
    await discardTypeahead(1000);
  };
}

function sayUnsent(text: string, cause: string): void {
  warn(`This was not sent. ${cause}`);
  say(...quote(text, columns(process.stderr), "  "));
}
