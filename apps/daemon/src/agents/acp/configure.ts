import type { ClientContext, NewSessionResponse } from "@agentclientprotocol/sdk";
import type { Turn } from "../agent.ts";
import type { Launch } from "./launch.ts";
import { TurnFailure } from "./outcome.ts";

type Choice = { current: string; values: string[]; set(value: string): Promise<unknown> };

// The protocol does not say what a mode means, so its name has to.
const READ_ONLY = /(^|#)(plan|read[-_]?only|architect)$/i;

/** Sets the mode, model and effort where the session offers them, and gives the model if it is known. */
export async function configure(
  agent: ClientContext,
  session: NewSessionResponse,
  turn: Turn,
  launch: Launch,
): Promise<string | null> {
  const mode = optionFor("mode", agent, session) ?? modesOf(agent, session);
  if (mode) await choose(mode, modeFor(turn.access, mode));

  const model = optionFor("model", agent, session);
  if (turn.model !== null && !launch.hasModel) {
    if (!model?.values.includes(turn.model)) {
      const fix = model
        ? `Set it to one of ${model.values.slice(0, 20).join(", ")}.`
        : "It offers no choice: unset `model`, and name the model in `agentCommand`.";
      throw new TurnFailure(
        "setup",
        `\`model\` must be one that ${launch.title} offers; got "${turn.model}". ${fix}`,
      );
    }
    await choose(model, turn.model);
  }

  const effort = optionFor("thought_level", agent, session);
  if (effort)
    await choose(
      effort,
      effort.values.find((value) => value === turn.effort),
    );
  return turn.model ?? model?.current ?? null;
}

/** A reopened session may still be in the mode in which it planned. */
function modeFor(access: Turn["access"], { current, values }: Choice): string | undefined {
  const usual = values.find((value) => value === "default");
  if (access === "read") return values.find((value) => READ_ONLY.test(value)) ?? usual;
  return usual ?? [current, ...values].find((value) => !READ_ONLY.test(value));
}

async function choose(choice: Choice, value: string | undefined): Promise<void> {
  if (value !== undefined && value !== choice.current) await choice.set(value);
}

function optionFor(category: string, agent: ClientContext, session: NewSessionResponse): Choice | null {
  const option = session.configOptions?.find((each) => (each.category ?? each.id) === category);
  if (option?.type !== "select") return null;
  const { sessionId } = session;
  return {
    current: option.currentValue,
    values: option.options
      .flatMap((each) => ("group" in each ? each.options : [each]))
      .map(({ value }) => value),
    set: (value) => agent.request("session/set_config_option", { sessionId, configId: option.id, value }),
  };
}

function modesOf(agent: ClientContext, { sessionId, modes }: NewSessionResponse): Choice | null {
  if (!modes) return null;
  return {
    current: modes.currentModeId,
    values: modes.availableModes.map(({ id }) => id),
    set: (modeId) => agent.request("session/set_mode", { sessionId, modeId }),
  };
}
