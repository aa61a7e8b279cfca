import { steeringPrompt } from "@shonin/core/agent/prompts";
import type { Note } from "@shonin/core/task/record";
import { unreadMessages } from "@shonin/core/task/steering";
import type { Steering } from "../agents/agent.ts";
import type { JobContext } from "./job.ts";

/** `promptWasRead` says that the model has answered, so that it has the messages among the prompt's notes. */
export type TurnSteering = Steering & { promptWasRead(): Promise<void> };

/** Hands one turn each message once. */
export function steer(context: JobContext, inPrompt: Note[]): TurnSteering {
  const unconfirmed = inPrompt.flatMap(({ kind, seq = 0 }) => (kind === "said" ? seq : []));
  const sent = new Set(unconfirmed);
  const markRead = async (ids: number[]): Promise<void> =>
    ids.length > 0 && !context.signal.aborted ? context.report({ type: "mark_read", ids }) : undefined;

  return {
    subscribe(send) {
      function sendNew(): void {
        for (const { id, text } of unreadMessages(context.task).filter((each) => !sent.has(each.id))) {
          sent.add(id);
          send(id, steeringPrompt({ kind: "said", text, seq: id, isNew: true }));
        }
      }
      sendNew();
      return context.watchTask(sendNew);
    },
    markRead,
    promptWasRead: () => markRead(unconfirmed.splice(0)),
  };
}
