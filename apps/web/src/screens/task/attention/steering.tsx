import type { Message } from "@shonin/core/api/collaboration";
import type { Task } from "@shonin/core/api/task";
import { isSettled } from "@shonin/core/task/states";
import { canSteer, describeMessage, unreadMessages } from "@shonin/core/task/steering";
import { inert } from "@shonin/core/text/clean";
import { Pause } from "lucide-react";
import type { ReactNode, SyntheticEvent } from "react";
import { client } from "../../../api/client.ts";
import { Problem } from "../../../ui/problem.tsx";
import { CopyButton } from "../parts/copy-button.tsx";
import { useDecision } from "../use-decision.ts";
import { IfAllowed } from "./if-allowed.tsx";
import { ProseField } from "./prose-field.tsx";
import { useDraft } from "./use-draft.ts";

const shownOnceRead = 3;

/** Messages to a working agent, and the pause. Once it has stopped, only what never reached it. */
export function Steering({ task }: { task: Task }): ReactNode {
  const [text, setText] = useDraft(`${task.id}/message`);
  const unread = unreadMessages(task);
  if (!isSettled(task.state)) {
    const read = task.messages.filter(({ status }) => status === "read").slice(-shownOnceRead);
    return (
      <section className="card task-attention stack padded" aria-label="Messages to the agent">
        <Messages task={task} messages={[...read, ...unread]} />
        <IfAllowed task={task} decision="say">
          <MessageForm task={task} />
        </IfAllowed>
      </section>
    );
  }
  const isUnsent = text.trim() !== "";
  if (unread.length === 0 && !isUnsent) return null;
  return (
    <section className="card task-attention stack padded" aria-label="Messages to the agent">
      <Messages task={task} messages={unread} />
      {isUnsent && (
        <>
          <p className="verbatim">
            <span className="muted">The agent stopped before you sent this:</span> {text}
          </p>
          <div className="inline">
            <CopyButton label="Copy" text={text} />
            <button type="button" className="button quiet" onClick={() => setText("")}>
              Discard
            </button>
          </div>
        </>
      )}
    </section>
  );
}

function Messages({ task, messages }: { task: Task; messages: Message[] }): ReactNode {
  if (messages.length === 0) return null;
  return (
    <ul className="messages" aria-live="polite">
      {messages.map((message) => (
        <li key={message.id} data-status={message.status}>
          <p className="verbatim">{inert(message.text)}</p>
          <small className="muted">
            {message.by} · {describeMessage(message, task)}
          </small>
        </li>
      ))}
    </ul>
  );
}

function MessageForm({ task }: { task: Task }): ReactNode {
  const [text, setText] = useDraft(`${task.id}/message`);
  const saying = useDecision(task.id);
  const pausing = useDecision(task.id);

  function send(event: SyntheticEvent): void {
    event.preventDefault();
    saying.decide(async () => {
      if (text.trim() === "") throw new Error("The message is blank. Say what the agent should know.");
      const told = await client.say(task.id, text);
      // The field stays open, and the next message may have been begun.
      setText((current) => (current.startsWith(text) ? current.slice(text.length) : current));
      return told;
    });
  }

  return (
    <form className="stack" onSubmit={send}>
      <ProseField label="Say something to the agent" value={text} onChange={setText} rows={1} />
      <div className="inline">
        <button type="submit" className="button">
          Send message
        </button>
        <button type="button" className="button" onClick={() => pausing.decide(() => client.pause(task.id))}>
          <Pause size={14} aria-hidden /> {task.isPausing || pausing.isPending ? "Pausing…" : "Pause"}
        </button>
        <span className="muted">
          A message arrives with its next {canSteer(task.settings) ? "tool call" : "turn"}. A pause keeps the
          work.
        </span>
      </div>
      <Problem error={saying.error ?? pausing.error} />
    </form>
  );
}
