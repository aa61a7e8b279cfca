import { expect, test } from "vitest";
import { describeVerification } from "../verification/wording.ts";
import { replayLog } from "./replay.ts";
import { drive } from "./testing/driver.ts";

const { events } = drive().approved().attempt("a").tests(null).deliver();
const toLog = (some) => some.map((event) => JSON.stringify(event)).join("\n");
const withVerdict = (verification) =>
  events.map((event) => (event.type === "done" ? { ...event, verification } : event));

test.each([
  ["says nothing", withVerdict(undefined)],
  ["names a kind from the future", withVerdict({ kind: "notary" })],
  ["claims a pass that it does not hold", events.filter(({ type }) => type !== "tests_finished")],
])("a log that %s reads as unknown", (_, log) => {
  expect(replayLog(toLog(log)).task).toMatchObject({ state: "done", verification: { kind: "unknown" } });
});

test("reads a log with a BOM, CRLF, and events and fields that it does not know", () => {
  const future = { seq: 99, taskId: "t1", at: "2030", type: "teleported" };
  const log = `\ufeff${toLog([...events.map((event) => ({ ...event, colour: "red" })), future])}\n`;
  const replayed = replayLog(log.replaceAll("\n", "\r\n"));
  expect(replayed.task.verification.kind).toBe("server");
  expect(replayed.events.at(-1)).toEqual(future);
});

test("names the damaged line", () => {
  expect(replayLog(`${toLog(events.slice(0, 2))}\n{"seq":`).error).toMatch(/line 3/);
  expect(replayLog(toLog([events[0], { ...events[2], plan: 7 }])).error).toMatch(/line 2 .*plan_proposed/);
  expect(replayLog("").error).toMatch(/created/);
});

test.each([{ kind: "self" }, { kind: "unknown" }, { kind: "notary" }, null])(
  "%j is never worded as a pass",
  (verdict) => {
    const wording = describeVerification(verdict);
    expect(wording.tone).not.toBe("verified");
    expect(JSON.stringify(wording)).not.toMatch(/pass|exit|[✓✔]/i);
  },
);
