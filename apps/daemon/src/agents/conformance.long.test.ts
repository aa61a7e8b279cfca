import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { processesWith } from "../../../../test/support/scenario.ts";
import { geminiHarness } from "./acp/testing/harness.ts";
import { claudeHarness } from "./claude/testing/harness.ts";
import { codexHarness } from "./codex/testing/harness.ts";
import { inOrder, setUpAgent } from "./testing/set-up.ts";

const harnesses = [claudeHarness, codexHarness, geminiHarness];

describe.each(harnesses)("$name", (harness) => {
  const { shell } = harness;
  const setUp = (...replies) => setUpAgent(harness, inOrder(...replies));
  const identify = ({ agent, stepEnv, settings }) => agent.identify(stepEnv, settings);

  test("says what it is, and either reports dollars or says that it cannot", async () => {
    const fixture = await setUp({ text: "The last word." });
    const identity = await identify(fixture);
    expect(identity).toMatchObject({
      name: harness.name,
      version: expect.stringMatching(/^\d/),
      problem: null,
    });
    expect(identity.login).not.toContain("made-up");
    expect(fixture.model.requests).toEqual([]);

    const { finalMessage, conversationCostUsd, conversationTokens } = await fixture.take({ access: "read" });
    expect(finalMessage).toBe("The last word.");
    if (identity.lacks?.includes("cost"))
      expect([conversationCostUsd, conversationTokens]).toEqual([null, 1100]);
    else expect(conversationCostUsd).toBeGreaterThan(0);
  });

  test("cannot write in a read turn, and can when that conversation goes on in a write turn", async () => {
    const fixture = await setUp({ ...shell("touch made.txt"), text: "About to write." });
    const id = randomUUID();
    const first = await fixture.take({
      access: "read",
      prompt: "Remember heron.",
      conversation: { id, isNew: true },
    });
    expect(first).toMatchObject({ earlierMessages: ["About to write."], finalMessage: "Done." });
    expect(readdirSync(fixture.folder)).toEqual([]);

    const conversation = { id: fixture.named.at(-1) ?? id, isNew: false };
    fixture.events.length = 0;
    expect(await fixture.take({ prompt: "Go on.", conversation })).toMatchObject({ finalMessage: "Done." });
    expect(fixture.model.requests.at(-1).transcript).toContain("Remember heron.");
    expect(readdirSync(fixture.folder)).toEqual(["made.txt"]);
    const calls = fixture.eventsOf("tool_call");
    expect(calls).toMatchObject([{ summary: expect.stringContaining("touch made.txt") }]);
    expect(fixture.eventsOf("tool_result")).toMatchObject([{ id: calls[0].id, isError: false }]);
  });

  test("says so when a conversation is lost", async () => {
    const { take } = await setUp();
    const result = await take({ access: "read", conversation: { id: randomUUID(), isNew: false } });
    expect(result).toMatchObject({ failure: { kind: "conversation_lost" } });
  });

  test("gives an API error as a failure, and not as a message", async () => {
    const { take } = await setUp({ status: 400, type: "invalid_request_error", message: "Scripted refusal" });
    const result = await take({ access: "read" });
    expect(result).not.toHaveProperty("finalMessage");
    expect(result.failure).toEqual({ kind: "error", message: expect.stringContaining("Scripted refusal") });
  });

  test("leaves no process when it is cancelled", async () => {
    const marker = randomUUID();
    const wait = 'require("fs").writeFileSync("started", ""); setTimeout(() => {}, 60000)';
    const { take, folder, settings } = await setUp(shell(`node -e '${wait}' ${marker}`));
    const stop = new AbortController();
    const result = take({ signal: stop.signal, settings: { ...settings, shell: "any" } });
    await expect.poll(() => existsSync(join(folder, "started")), { timeout: 45_000 }).toBe(true);
    expect(processesWith(marker)).not.toEqual([]);
    stop.abort();
    const { failure, conversationCostUsd, conversationTokens } = await result;
    expect(failure.kind).toBe("cancelled");
    expect(conversationCostUsd ?? conversationTokens).toBeGreaterThan(0);
    expect(processesWith(marker)).toEqual([]);
  });

  test("is bound by the guard unless it says that it lacks it", async () => {
    const fixture = await setUp(shell("touch denied.txt"), shell("git push"), shell("mkdir allowed"));
    // An agent that asks by default is bound here, but cannot promise it: its own settings can stop the asking.
    const isGuarded = harness.asksByDefault || !(await identify(fixture)).lacks?.includes("guard");
    const deny = [{ command: "touch", reason: "Not in this project." }];
    expect(await fixture.take({ settings: { ...fixture.settings, deny } })).toMatchObject({
      finalMessage: "Done.",
    });
    expect(readdirSync(fixture.folder)).toEqual(isGuarded ? ["allowed"] : ["allowed", "denied.txt"]);
    const reasons = [
      expect.stringContaining("Not in this project."),
      expect.stringContaining("never allowed"),
    ];
    expect(fixture.eventsOf("tool_denied").map(({ reason }) => reason)).toEqual(isGuarded ? reasons : []);
  });
});
