import { prepareOfflineGemini, startGeminiModel } from "@shonin/scripted-model/gemini";
import { geminiBin } from "../../../../../../test/support/agents.ts";
import { createGemini } from "../gemini.ts";

export const geminiHarness = {
  name: "gemini",
  create: createGemini,
  startModel: startGeminiModel,
  environment: (place) => ({ ...prepareOfflineGemini(place), SHONIN_GEMINI_BIN: geminiBin }),
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  asksByDefault: true,
};
