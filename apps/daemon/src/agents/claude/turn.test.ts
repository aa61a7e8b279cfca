import { appendFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { setUpStandIn } from "./testing/harness.ts";

describe("the stream", () => {
  test("keeps unknown lines raw, and reads a last line with no newline", async () => {
    const { take, events } = await setUpStandIn(`
      say({ type: "system", subtype: "novel" });
      process.stdout.write(Buffer.from([0x61, 0xff, 10, 10]));
      process.stdout.write('null\\n{"type":"result","subtype":"success","is_error":false,"result":"é"}');`);
    expect(await take()).toEqual({ finalMessage: "é", conversationCostUsd: null });
    expect(events).toEqual(
      ['{"type":"system","subtype":"novel"}', "a\uFFFD", "null"].map((text) => ({ type: "agent_raw", text })),
    );
  });

  test("cuts a 100 MB line and goes on", async () => {
    const { take, events } = await setUpStandIn(`console.log("x".repeat(100 * 2 ** 20)); succeed("Done.");`);
    expect((await take()).finalMessage).toBe("Done.");
    expect(events[0].text.slice(16 * 1024)).toBe(" [cut: a line of 100 MB, over the limit of 32 MB]");
  });

  test("stores no image", async () => {
    const { take, events } = await setUpStandIn(`
      const image = { type: "image", source: { type: "base64", data: "A".repeat(9e6) } };
      say({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: "1", content: [image] }] } });
      say({ type: "novel", image });`);
    await take();
    expect(events.map((event) => event.text.slice(0, 200))).toEqual([
      "[image]",
      expect.stringContaining("[left out]"),
    ]);
  });

  test("reports a denial that only the result tells of", async () => {
    const { take, events } = await setUpStandIn(`
      const permission_denials = [{ tool_name: "Read", tool_use_id: "1", tool_input: { file_path: ".env" } }];
      for (const result of ["a", "b"]) say({ type: "result", subtype: "success", is_error: false, result, permission_denials });`);
    expect((await take()).finalMessage).toBe("b");
    expect(events).toMatchObject([{ type: "tool_denied", tool: "Read", summary: ".env" }]);
  });
});

describe("the ending", () => {
  test("a CLI that never exits after its result is reaped, and the result stands", async () => {
    const { take } = await setUpStandIn(`succeed("Done."); linger();`, { patience: { graceMs: 50 } });
    expect((await take()).finalMessage).toBe("Done.");
  });

  test("a usage limit is a failure with its reset, though its subtype is success", async () => {
    const { take } = await setUpStandIn(`
      say({ type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: 4102444800 } });
      say({ type: "result", subtype: "success", is_error: true, api_error_status: 429, result: "Later." });`);
    expect((await take()).failure).toEqual({
      kind: "rate_limit",
      until: "2100-01-01T00:00:00.000Z",
      message: "Later.",
    });
  });

  test("a silent CLI is reaped", async () => {
    const { take } = await setUpStandIn("linger();", { patience: { idleMs: 100 } });
    expect((await take()).failure).toEqual({
      kind: "error",
      message: expect.stringContaining("nothing for 100 ms"),
    });
  });

  test("a timeout names its limit, and a late result does not undo it", async () => {
    const { take } = await setUpStandIn(
      `process.on("SIGTERM", () => { succeed("Done."); process.exit(0); }); linger();`,
    );
    const { failure } = await take({ limits: { memoryBytes: 2 ** 30, timeoutMs: 400 } });
    expect(failure.message).toMatch(/400 ms.*agentTimeout/s);
  });

  test("running out of memory names the cap", async () => {
    const { take } = await setUpStandIn("globalThis.hog = Buffer.alloc(300 * 2 ** 20, 1); linger();");
    const { failure } = await take({ limits: { memoryBytes: 150 * 2 ** 20, timeoutMs: 50_000 } });
    expect(failure.message).toMatch(/150 MB.*memory/s);
  });

  test.each([0, 3])("exit %i with no result is an error that quotes stderr", async (code) => {
    const { take, events } = await setUpStandIn(`console.error("rate limit"); process.exitCode = ${code};`);
    const message = `Claude Code exited with code ${code} and gave no result.\nrate limit`;
    expect((await take()).failure).toEqual({ kind: "error", message });
    expect(events).toEqual([{ type: "agent_stderr", text: "rate limit" }]);
  });

  test("a failure to store an event stops the CLI", async () => {
    const { take } = await setUpStandIn(`say({}); linger();`);
    await expect(take({ emit: () => Promise.reject(new Error("Lease lost")) })).rejects.toThrow("Lease lost");
  });
});

describe("the program", () => {
  test("is found on the step's PATH", async () => {
    const { take, bin } = await setUpStandIn(`succeed("Found.");`, { env: { SHONIN_CLAUDE_BIN: undefined } });
    expect((await take({ env: { PATH: bin } })).finalMessage).toBe("Found.");
  });

  test("is named when missing", async () => {
    const { take, agent } = await setUpStandIn("", { env: { SHONIN_CLAUDE_BIN: undefined } });
    const { version, problem } = await agent.identify({});
    expect([version, problem]).toEqual([null, expect.stringContaining("npm install -g")]);
    expect((await take({ env: {} })).failure).toEqual({ kind: "setup", message: problem });
  });

  test("is asked for its version again only once it has changed", async () => {
    const { agent, program } = await setUpStandIn(`
      if (process.argv[2] === "--version") console.log(require("fs").readFileSync(__filename + ".version", "utf8"));`);
    const versionAfter = async (version) => {
      writeFileSync(`${program}.version`, version);
      return (await agent.identify({})).version;
    };
    expect([await versionAfter("1.0.0"), await versionAfter("2.0.0")]).toEqual(["1.0.0", "1.0.0"]);
    appendFileSync(program, "\n");
    expect(await versionAfter("3.0.0")).toBe("3.0.0");
  });
});
