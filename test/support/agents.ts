import { fileURLToPath } from "node:url";

/** The real binary, which scripts/install-agents.mjs installs. Tests run no other agent. */
export const claudeBin = fileURLToPath(
  new URL("../../tools/agents/node_modules/.bin/claude", import.meta.url),
);
