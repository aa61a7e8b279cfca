import { offlineCodex } from "@shonin/scripted-model/codex-environment";
import { afterAll, beforeAll, expect, test } from "vitest";
import { codexBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { done, fixes, hang, plans, submit, sum } from "./support/scenario.ts";

const shell = (cmd) => ({ tool: "exec_command", input: { cmd, yield_time_ms: 30_000 } });
const fix = shell(`cat > sum.js <<'END'\n${sum.fixed}END`);
const settings = { agent: "codex" };
let install;

beforeAll(async () => {
  install = await startInstall({
    env: ({ url, home }) => ({ ...offlineCodex({ url, home }), SHONIN_CODEX_BIN: codexBin }),
  });
});
afterAll(() => install?.stop());

test("Codex takes a task to a verified branch, and shows tokens in place of dollars", async () => {
  const task = await submit(install, [plans(), [fix, shell("shonin test"), done()]], { settings });
  const result = await task.run();
  expect(result, JSON.stringify(result.parked)).toMatchObject({
    state: "done",
    verification: { kind: "server" },
    agent: { name: "codex", lacks: ["cost"] },
    costUsd: null,
  });
  expect((await task.turn(1)).toolResults[1]).toContain("sum gave 5");
  expect(await task.events("conversation_named")).toHaveLength(1);
  for (const command of ["show", "receipt"]) {
    const { all } = await install.cli([command, task.id]);
    expect(all).toMatch(/\d,\d00 tokens/);
    expect(all).toContain("takes the place of");
    expect(all).not.toContain("$0");
  }
});

test("its tokens park it at their ceiling, with the command that raises it", async () => {
  const task = await submit(install, [plans(), [fix, done()]], {
    settings: { ...settings, budgetTokens: 1000 },
  });
  expect(await task.run()).toMatchObject({ tokens: 1100, parked: { reason: "budget" } });
  expect((await install.cli(["show", task.id])).all).toContain("--set budgetTokens=2200");
  await install.cli(["reply", task.id, "--set", "budgetTokens=9000"]);
  expect(await task.settled()).toMatchObject({ state: "done", tokens: 3300 });
});

test("a turn that was cut off goes on in its conversation, and another agent starts its own", async () => {
  const task = await submit(install, [[hang], plans(), fixes], { settings });
  await task.turn(0);
  await expect.poll(() => task.events("conversation_named")).toHaveLength(1);
  await install.kill("SIGINT");
  await install.start();
  expect((await task.run({ agent: "claude" })).state).toBe("done");

  const [{ conversation }] = await task.events("conversation_named");
  const [, resumed, taken] = await task.events("agent_started");
  expect(resumed).toMatchObject({ agent: { name: "codex" }, conversation });
  expect(taken.agent.name).toBe("claude");
  expect(taken.conversation).not.toBe(conversation);
  expect(await task.events("agent_started")).toHaveLength(3);
});
