import type { ClientApp, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { Ancestor } from "@shonin/core/guard/ancestry";
import type { Decision } from "@shonin/core/guard/decide";
import type { Turn } from "../agent.ts";
import type { Meter } from "./meter.ts";
import { describeError } from "./outcome.ts";
import { answerWith, decidePermission, refuse } from "./permission.ts";
import type { Transcript } from "./transcript.ts";

export type Listener = {
  transcript: Transcript;
  meter: Meter;
  /** Until the prompt is sent, updates are the history of a loaded session. */
  isPrompted(): boolean;
  ancestry(): Promise<Ancestor[]>;
};

/** Answers what the agent sends. It offers no files and no terminal, which would act outside the containment. */
export async function createClient(turn: Turn, listener: Listener): Promise<ClientApp> {
  const { client } = await import("@agentclientprotocol/sdk");
  const { transcript, ancestry } = listener;
  const decide = (call: ToolCallUpdate): Promise<Decision> =>
    decidePermission(call, { ...turn, ancestry }).catch((error: unknown) =>
      refuse(`The guard could not check it: ${describeError(error)}`),
    );

  return client({ name: "shonin" })
    .onNotification("session/update", ({ params: { update } }) => {
      if (update.sessionUpdate === "usage_update") listener.meter.read(update);
      if (listener.isPrompted()) transcript.read(update);
    })
    .onRequest("session/request_permission", async ({ params }) => {
      const call = transcript.calls.update(params.toolCall);
      transcript.calls.announce();
      const decision = await decide(call);
      if (!decision.allowed) transcript.calls.deny(call, decision);
      return answerWith(decision, params.options);
    });
}
