import type { ContentChunk, SessionUpdate } from "@agentclientprotocol/sdk";
import type { AgentEvent } from "@shonin/core/agent/events";
import { createMessages, type Messages } from "../answer.ts";
import type { Launch } from "./launch.ts";
import { createToolCalls, type ToolCalls } from "./tool-calls.ts";

/** Turns a session's updates into events. */
export type Transcript = {
  calls: ToolCalls;
  read(update: SessionUpdate): void;
  /** Says the message that is still being streamed. */
  endMessage(): void;
  answer: Messages["answer"];
};

type Message = { type: "agent_text" | "agent_thinking"; id: string | null; text: string };

const LONGEST_TEXT = 4 * 1024 * 1024;

export function createTranscript({ marksResponses }: Launch, say: (event: AgentEvent) => void): Transcript {
  let message: Message | null = null;
  const messages = createMessages();
  let isResponseOver = false;
  const calls = createToolCalls((event) => {
    endMessage();
    if (event.type === "tool_call") messages.end();
    say(event);
  });

  function endMessage(): void {
    if (message?.type === "agent_text") messages.add(message.text);
    if (message?.text.trim()) say({ type: message.type, text: message.text });
    message = null;
  }

  function append(type: Message["type"], { content, messageId: id = null, _meta }: ContentChunk): void {
    calls.announce();
    if (message?.type !== type || message.id !== id || message.text.length > LONGEST_TEXT) endMessage();
    // Gemini CLI starts a message again when its model's stream broke.
    if (_meta?.reset === true || (isResponseOver && type === "agent_text")) {
      endMessage();
      messages.end();
      isResponseOver = false;
    }
    message ??= { type, id, text: "" };
    message.text += content.type === "text" ? content.text : `[${content.type}]`;
  }

  return {
    calls,
    read(update): void {
      // Gemini CLI tells of no call to a tool that it withholds, so only this shows that there was one.
      if (update.sessionUpdate === "usage_update") isResponseOver = marksResponses;
      if (update.sessionUpdate === "agent_message_chunk") append("agent_text", update);
      if (update.sessionUpdate === "agent_thought_chunk") append("agent_thinking", update);
      if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update")
        calls.update(update);
    },
    endMessage(): void {
      calls.announce();
      endMessage();
    },
    answer: messages.answer,
  };
}
