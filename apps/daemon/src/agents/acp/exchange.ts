import type { ClientContext, PromptResponse } from "@agentclientprotocol/sdk";
import type { Turn } from "../agent.ts";
import { configure } from "./configure.ts";
import type { Launch } from "./launch.ts";
import { TurnFailure } from "./outcome.ts";
import { openSession, promptOf } from "./session.ts";

export type Progress = {
  onGreeting(agent: { version: string | undefined; takesPictures: boolean }): void;
  onPrompt(sessionId: string, model: string | null): void;
};

const PROTOCOL_VERSION = 1;

/** Our side of one turn. It never calls `authenticate`, which may open a browser or replace the user's login. */
export async function exchange(
  agent: ClientContext,
  turn: Turn,
  launch: Launch,
  progress: Progress,
): Promise<PromptResponse> {
  const greeting = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (greeting.protocolVersion !== PROTOCOL_VERSION)
    throw new TurnFailure(
      "setup",
      `${launch.title} must speak version ${PROTOCOL_VERSION} of the Agent Client Protocol; got ${greeting.protocolVersion}. Install a release that does.`,
    );
  const capabilities = greeting.agentCapabilities ?? {};
  const takesPictures = capabilities.promptCapabilities?.image === true;
  progress.onGreeting({ version: greeting.agentInfo?.version, takesPictures });

  const session = await openSession(agent, capabilities, turn);
  progress.onPrompt(session.sessionId, await configure(agent, session, turn, launch));
  const prompt = promptOf(turn, takesPictures);
  return agent.request("session/prompt", { sessionId: session.sessionId, prompt });
}
