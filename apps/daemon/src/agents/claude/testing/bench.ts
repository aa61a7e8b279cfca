import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { defaultSettings } from "@shonin/core/project/settings";
import { createRunner } from "@shonin/host/run/runner";
import { offlineEnvironment } from "@shonin/scripted-model/environment";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { onTestFinished } from "vitest";
import { claudeBin } from "../../../../../../test/support/agents.ts";
import { createClaude } from "../claude.ts";

/** The real CLI with a scripted model, an empty home and an empty folder. */
export async function setUp(script, { env = {}, patience = {} } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "shonin-claude-")));
  const [home, folder] = [join(root, "home"), join(root, "folder")];
  for (const path of [home, folder]) mkdirSync(path);
  const model = await startScriptedModel(script);
  onTestFinished(async () => {
    await model.close();
    rmSync(root, { recursive: true, force: true });
  });
  const { run } = await createRunner({ ledger: join(root, "ledger") });
  const daemonEnv = { ...offlineEnvironment({ url: model.url, home }), SHONIN_CLAUDE_BIN: claudeBin, ...env };
  const agent = createClaude(daemonEnv, patience);
  const stepEnv = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home };
  const events = [];

  const take = (turn = {}) =>
    agent.takeTurn({
      access: "write",
      prompt: "Do the task.",
      pictures: [],
      folder,
      env: stepEnv,
      conversation: { id: randomUUID(), isNew: true },
      model: null,
      effort: null,
      budgetUsd: 10,
      settings: { ...defaultSettings, test: "npm test" },
      limits: { memoryBytes: 2 ** 31, timeoutMs: 50_000 },
      run,
      signal: new AbortController().signal,
      emit: async (event) => void events.push(event),
      ...turn,
    });
  const eventsOf = (type) => events.filter((event) => event.type === type);
  return { root, home, folder, model, agent, daemonEnv, stepEnv, run, take, events, eventsOf };
}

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
  const bench = await setUp(inOrder(), { env: { SHONIN_CLAUDE_BIN: program, ...env }, patience });
  return { ...bench, bin, program };
}

/** A model that makes these tool calls and then says "Done.". */
export function inOrder(...replies) {
  return (request) => replies[request.step] ?? { text: "Done." };
}

export const bash = (command) => ({ tool: "Bash", input: { command } });
export const write = (file_path) => ({ tool: "Write", input: { file_path, content: "written" } });

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
  }
}
