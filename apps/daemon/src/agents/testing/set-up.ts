import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { defaultSettings } from "@shonin/core/project/settings";
import { createRunner } from "@shonin/host/run/runner";
import { startScriptedModel } from "@shonin/scripted-model/server";
import { onTestFinished } from "vitest";

/**
 * A real CLI with a scripted model, an empty home and an empty folder. A harness has the agent's `name`,
 * `create(env, patience)`, its offline `environment({ url, home })`, and `shell(command)`, the model's reply
 * that runs a command. It may add `settings`, and `startModel(script)` for an API of its own.
 */
export async function setUpAgent(harness, script, { env = {}, patience = {} } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), `shonin-${harness.name}-`)));
  const [home, folder] = [join(root, "home"), join(root, "folder")];
  for (const path of [home, folder]) mkdirSync(path);
  const model = await (harness.startModel ?? startScriptedModel)(script);
  onTestFinished(async () => {
    await model.close();
    rmSync(root, { recursive: true, force: true });
  });
  const { run } = await createRunner({ ledger: join(root, "ledger") });
  const daemonEnv = { ...(await harness.environment({ url: model.url, home })), ...env };
  const agent = harness.create(daemonEnv, patience);
  const stepEnv = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, SHELL: "/bin/bash" };
  const settings = { ...defaultSettings, agent: harness.name, test: "npm test", ...harness.settings };
  const events = [];
  const named = [];

  const take = (turn = {}) =>
    agent.takeTurn({
      access: "write",
      prompt: "Do the task.",
      pictures: [],
      readable: [],
      folder,
      readApproved: async () => ({}),
      env: stepEnv,
      conversation: { id: randomUUID(), isNew: true },
      nameConversation: async (id) => void named.push(id),
      model: null,
      effort: null,
      budgetUsd: 10,
      tokens: { inConversation: 0, left: settings.budgetTokens },
      settings,
      limits: { memoryBytes: 2 ** 31, timeoutMs: 50_000 },
      run,
      signal: new AbortController().signal,
      emit: async (event) => void events.push(event),
      ...turn,
    });
  const eventsOf = (type) => events.filter((event) => event.type === type);
  return {
    root,
    home,
    folder,
    model,
    agent,
    daemonEnv,
    stepEnv,
    settings,
    run,
    take,
    named,
    events,
    eventsOf,
  };
}

/** A model that makes these tool calls and then says "Done.". */
export function inOrder(...replies) {
  return (request) => replies[request.step] ?? { text: "Done." };
}
