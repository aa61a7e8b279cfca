import type { Answer } from "@shonin/core/agent/events";
import { maxTextBytes } from "@shonin/core/api/limits";
import type { Turn } from "./agent.ts";

/** What an agent says in one turn. A tool call ends a message. */
export type Messages = {
  /** Adds to the message that is open. */
  add(text: string, separator?: string): void;
  end(): void;
  /** The message that is open. */
  last(): string;
  answer(access: Turn["access"]): Answer;
};

/** Of an endless message, the end is kept, where the sentinel is. */
const LONGEST_MESSAGE = 4 * 1024 * 1024;

export function createMessages(): Messages {
  const earlier: string[] = [];
  let earlierLength = 0;
  let open = "";
  return {
    add(text, separator = "\n\n"): void {
      open = (open === "" ? text : open + separator + text).slice(-LONGEST_MESSAGE);
    },
    end(): void {
      if (open.trim() !== "") earlier.push(open);
      earlierLength += open.length;
      open = "";
      while (earlier.length > 1 && earlierLength > 4 * maxTextBytes)
        earlierLength -= earlier.shift()?.length ?? 0;
    },
    last: () => open,
    answer: (access) => ({
      finalMessage: open.trim(),
      ...(access === "read" && earlier.length > 0 && { earlierMessages: earlier }),
    }),
  };
}
