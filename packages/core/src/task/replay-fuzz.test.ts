import fc from "fast-check";
import { expect, test } from "vitest";
import { taskSchema } from "../api/task.ts";
import { defaultSettings } from "../project/settings.ts";
import { fuzz, mutatedJson } from "../testing/fuzz.ts";
import { replayLog } from "./replay.ts";
import { drive } from "./testing/driver.ts";

const { events } = drive().approved().attempt("a").tests(null).deliver();
const reordered = fc.array(fc.constantFrom(...events), { maxLength: 15 }).map((some) => [events[0], ...some]);

test("a damaged log is an error or a whole task, whose pass the log holds", () => {
  const hits = { errors: 0, tasks: 0, passes: 0 };
  fuzz(
    100,
    fc.property(fc.oneof(mutatedJson([events]), reordered), (log) => {
      const { task, error } = replayLog(log.map((event) => JSON.stringify(event)).join("\n"));
      hits[error ? "errors" : "tasks"] += 1;
      if (error) return;
      expect(taskSchema.safeParse({ ...task, settings: defaultSettings }).error).toBeUndefined();
      if (task.verification?.kind !== "server") return;
      hits.passes += 1;
      expect(task.testRuns).toContainEqual(
        expect.objectContaining({ outcome: "passed", commit: task.verification.commit }),
      );
    }),
  );
  for (const [kind, count] of Object.entries(hits)) expect(count, kind).toBeGreaterThan(5);
});

test("settings may be from a newer version, but not of the wrong kind", () => {
  const replay = (...log) => replayLog(log.map((event) => JSON.stringify(event)).join("\n"));
  const [created] = events;
  const newer = { agent: "future", colour: [1] };
  expect(replay({ ...created, settings: newer }).task.settings).toMatchObject(newer);
  for (const settings of [{ test: {} }, { copy: "a" }, { env: null }])
    expect(replay({ ...created, settings }).error).toMatch(/line 1 is a damaged/);
  expect(replay(created, { ...created, type: "settings_changed", settings: 7 }).error).toMatch(/line 2/);
});
