import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { onTestFinished } from "vitest";
import { claudeBin } from "../../../../../../test/support/agents.ts";
import { inOrder, setUpAgent } from "../../testing/set-up.ts";
import { createClaude } from "../claude.ts";

export { inOrder };

export const claudeHarness = {
  name: "claude",
  create: createClaude,
  environment: (place) => ({ ...offlineEnvironment(place), SHONIN_CLAUDE_BIN: claudeBin }),
  shell: (command) => bash(command),
};

export const setUp = (script, options) => setUpAgent(claudeHarness, script, options);

/** A few lines of Node in place of the CLI. They can call `say(message)`, `succeed(text)` and `linger()`. */
export async function setUpStandIn(source, { env = {}, patience = {} } = {}) {
  const bin = mkdtempSync(join(tmpdir(), "shonin-stand-in-"));
  onTestFinished(() => rmSync(bin, { recursive: true }));
  const program = join(bin, "claude");
  const prelude = `#!${process.execPath}
    const say = (message) => process.stdout.write(JSON.stringify(message) + "\\n");
    const succeed = (result) => say({ type: "result", subtype: "success", is_error: false, result });
    const linger = () => setTimeout(() => {}, 60_000);`;
  writeFileSync(program, `${prelude}\n${source}`, { mode: 0o755 });
  const fixture = await setUp(inOrder(), { env: { SHONIN_CLAUDE_BIN: program, ...env }, patience });
  return { ...fixture, bin, program };
}

export const bash = (command) => ({ tool: "Bash", input: { command } });
export const write = (file_path) => ({ tool: "Write", input: { file_path, content: "written" } });

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
  }
}
