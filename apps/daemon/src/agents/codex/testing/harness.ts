import { offlineCodex } from "@shonin/scripted-model/codex-environment";
import { codexBin } from "../../../../../../test/support/agents.ts";
import { createCodex } from "../codex.ts";

export const codexHarness = {
  name: "codex",
  create: createCodex,
  environment: (place) => ({ ...offlineCodex(place), SHONIN_CODEX_BIN: codexBin }),
  shell: (cmd) => ({ tool: "exec_command", input: { cmd, yield_time_ms: 30_000 } }),
};
