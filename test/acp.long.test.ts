import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { prepareOfflineGemini, startGeminiModel } from "@shonin/scripted-model/gemini";
import { expect, onTestFinished, test } from "vitest";
import { geminiBin } from "./support/agents.ts";
import { startInstall } from "./support/daemon.ts";
import { done, plans, submit, sum, sumProject } from "./support/scenario.ts";

test("Gemini CLI takes a task to a verified branch, with a message in a later turn, and the tests never get its key", async () => {
  const home = mkdtempSync(join(tmpdir(), "shonin-gemini-"));
  const model = await startGeminiModel((request) => [...install.scripts.values()][0](request));
  const env = { ...prepareOfflineGemini({ url: model.url, home }), SHONIN_GEMINI_BIN: geminiBin };
  const install = await startInstall({ env });
  onTestFinished(async () => {
    await install.stop();
    await model.close();
    rmSync(home, { recursive: true });
  });

  const fix = { tool: "write_file", input: { file_path: "sum.js", content: sum.fixed } };
  const settings = `agent = "gemini"\ntest = 'test -z "$GEMINI_API_KEY" && node check.js'\n`;
  const interrupts = async () => {
    await install.client.say(task.id, "Keep it short");
    return fix;
  };
  const log = await install.client.upload("run.log", Buffer.from("sum gave -1"));
  const task = await submit(install, [plans("Add them."), [interrupts, done()], [done("It is short.")]], {
    attachments: [log.id],
    files: { ...sumProject, "shonin.toml": settings },
  });
  const finished = await task.run();

  expect(finished, JSON.stringify(finished.parked)).toMatchObject({
    state: "done",
    plan: { text: "Add them." },
    verification: { kind: "server" },
    costUsd: null,
    messages: [{ status: "read", arrives: "turn" }],
    summary: "It is short.",
    agent: { name: "gemini", version: expect.stringMatching(/^\d+\./), lacks: ["cost", "guard"] },
  });
  expect(task.repo.git("show", `${finished.branch}:sum.js`)).toBe(sum.fixed.trim());
  expect((await task.turn(1)).transcript).toContain("Add them.");
  expect((await task.turn(0)).transcript).toContain("sum gave -1");
  expect((await task.turn(2)).prompt).toContain("Keep it short");
  expect(await task.events("notice")).toEqual([]);

  const other = { project: task.project, settings: { agent: "acp", agentCommand: "other acp" } };
  expect((await install.client.dryRun(other)).agent).toMatchObject({ name: "acp", problem: null });
});
