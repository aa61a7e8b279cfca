import { fileURLToPath } from "node:url";

/** The real binary, which scripts/install-agents.mjs installs. Tests run no other agent. */
export const claudeBin = fileURLToPath(
  new URL("../../tools/agents/node_modules/.bin/claude", import.meta.url),
);

export const geminiBin = fileURLToPath(
  new URL("../../tools/more-agents/node_modules/.bin/gemini", import.meta.url),
);

export const codexBin = fileURLToPath(
  new URL("../../tools/more-agents/node_modules/.bin/codex", import.meta.url),
);

/** In place of `claude`: this one plays a scripted model's turns. */
export const scriptedAgentBin = fileURLToPath(new URL("scripted-agent.mjs", import.meta.url));

/** In place of `claude`: this one runs the repository's `.stand-in.sh`, and needs no model. */
export const standInBin = fileURLToPath(new URL("stand-in-agent.mjs", import.meta.url));
