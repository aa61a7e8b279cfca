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
