import { createRedactor } from "@shonin/core/text/redact";
import { expect, test } from "vitest";
import { createOutputLog } from "./output-log.ts";

function collect(maxBytes) {
  const batches = [];
  return {
    batches,
    log: createOutputLog(
      async (lines) => void batches.push(lines.map((line) => JSON.parse(line))),
      createRedactor([]),
      maxBytes,
    ),
  };
}

test("a burst is stored as one batch, in order", async () => {
  const { batches, log } = collect();
  for (const text of "abc") await log.emit({ type: "agent_text", text });
  await log.flush();
  expect(batches.map((batch) => batch.map(({ text }) => text))).toEqual([["a", "b", "c"]]);
});

test.each(["x", "\x01", "😀", "\u2028"])(
  "an event of %j is cut to 64 KiB as stored, with a marker",
  async (character) => {
    const { batches, log } = collect();
    await log.emit({
      type: "tool_call",
      id: "1",
      tool: "Write",
      summary: character.repeat(1e5),
      input: character.repeat(1e6),
    });
    await log.close();
    const [[event]] = batches;
    expect(Buffer.byteLength(JSON.stringify(event))).toBeLessThan(64 * 1024);
    expect(event).toMatchObject({ tool: "Write", input: expect.stringContaining("bytes cut") });
  },
);

test("past its limit a step keeps its start and its end", async () => {
  const { batches, log } = collect(100_000);
  for (let line = 0; line < 5000; line++) await log.emit({ type: "agent_text", text: `line ${line}` });
  await log.close();
  const texts = batches.flat().map(({ text }) => text);
  expect([texts[0], texts.at(-1)]).toEqual(["line 0", "line 4999"]);
  expect(texts.filter((text) => text.includes("output cut"))).toHaveLength(1);
  expect(JSON.stringify(batches).length).toBeLessThan(100_000);
});

test("a secret is masked in the rule that would allow a denied call", async () => {
  const stored = [];
  const log = createOutputLog(
    async (lines) => void stored.push(...lines),
    createRedactor(["hunter2hunter2"]),
  );
  const command = "sed -i s/KEY/hunter2hunter2/ /etc/app.conf";
  await log.emit({ type: "tool_denied", summary: command, grant: { setting: "allow", entry: command } });
  await log.close();
  const { summary, grant } = JSON.parse(stored[0]);
  expect(summary).not.toContain("hunter2");
  expect(grant).toEqual({ setting: "allow", entry: summary });
});
