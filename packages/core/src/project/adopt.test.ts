import { expect, test } from "vitest";
import { adoptSettings } from "./adopt.ts";
import { resolveSettings } from "./resolve.ts";

const adopt = (own, base, target) => {
  const layers = (file) => ({ file, detected: { test: "npm test" } });
  return adoptSettings(resolveSettings({ ...own, ...layers(base) }), {
    base: layers(base),
    target: layers(target),
  });
};

test("takes what the target sets or no longer sets, beneath the task's and the project's own", () => {
  const own = { task: { memory: "2G" }, project: { setup: "make deps" } };
  expect(adopt(own, { test: "old" }, { memory: "1G", setup: "other", build: "tsc", agent: "codex" })).toEqual(
    {
      settings: { test: "npm test", build: "tsc" },
      sources: { test: "detected", build: "file", memory: "task", setup: "project" },
    },
  );
});

test("services are taken whole, as a command is, unless a person set them", () => {
  const [base, target] = [{ services: { db: { command: "old" } } }, { services: { kv: { command: "new" } } }];
  expect(adopt({}, base, target).settings).toEqual(target);
  expect(adopt({ project: base }, base, target).settings).toEqual({});
});

test("variables merge by name, beneath the task's own", () => {
  const [base, target] = [{ env: { A: "1", B: "1", GONE: "1" } }, { env: { A: "2", B: "2" } }];
  expect(adopt({ task: { env: { A: "own" } } }, base, target).settings).toEqual({
    env: { A: "own", B: "2" },
  });
});

test("the order of a table's keys is no change", () => {
  expect(adopt({}, { env: { A: "1", B: "2" } }, { env: { B: "2", A: "1" } }).settings).toEqual({});
});

test("what the target has not changed stays, though it would be detected otherwise today", () => {
  const layers = { file: {}, detected: { test: "pnpm -r test" } };
  expect(adoptSettings(resolveSettings({}), { base: layers, target: layers }).settings).toEqual({});
});
