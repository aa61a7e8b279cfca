import type {
  AgentCapabilities,
  ClientContext,
  ContentBlock,
  NewSessionRequest,
  NewSessionResponse,
} from "@agentclientprotocol/sdk";
import { mediaTypeOf } from "@shonin/core/text/picture";
import type { Turn } from "../agent.ts";
import { describeError, TurnFailure } from "./outcome.ts";

const NO_PICTURES = "(The pictures that go with this message are left out, since you cannot take pictures.)";

/** Only the agent itself knows whether a conversation is still there. */
export async function openSession(
  agent: ClientContext,
  { loadSession, sessionCapabilities }: AgentCapabilities,
  turn: Turn,
): Promise<NewSessionResponse> {
  const place: NewSessionRequest = { cwd: turn.folder, mcpServers: [] };
  if (turn.conversation.isNew) {
    const session = await agent.request("session/new", place);
    await turn.nameConversation(session.sessionId);
    return session;
  }
  const sessionId = turn.conversation.id;
  const method = sessionCapabilities?.resume ? "session/resume" : loadSession && "session/load";
  if (!method) throw new TurnFailure("conversation_lost", "This agent cannot reopen a conversation.");
  const session = await agent.request(method, { ...place, sessionId }).catch((error: unknown) => {
    // Agents word a missing session in many ways. Any other cause shows again in the fresh one.
    throw new TurnFailure("conversation_lost", describeError(error));
  });
  return { ...session, sessionId };
}

export function promptOf({ prompt, pictures }: Turn, takesPictures: boolean): ContentBlock[] {
  if (pictures.length > 0 && !takesPictures) return [{ type: "text", text: `${prompt}\n\n${NO_PICTURES}` }];
  const images = pictures.map(
    (picture): ContentBlock => ({
      type: "image",
      mimeType: mediaTypeOf(picture),
      data: picture.toString("base64"),
    }),
  );
  return [{ type: "text", text: prompt }, ...images];
}
