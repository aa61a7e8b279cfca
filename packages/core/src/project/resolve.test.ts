import { expect, test } from "vitest";
import { patchSettings, resolveSettings } from "./resolve.ts";
import { defaultSettings } from "./settings.ts";

test("the task outranks the project, the file and detection, and env merges by name", () => {
  const { settings, sources } = resolveSettings({
    task: { memory: "1G", test: undefined, model: null },
    project: { memory: "2G", model: "opus", env: { A: "project" } },
    file: { test: false, env: { A: "file", B: "file" } },
    detected: { test: "npm test", setup: "npm ci" },
  });
  expect(settings).toEqual({
    ...defaultSettings,
    memory: "1G",
    setup: "npm ci",
    env: { A: "project", B: "file" },
  });
  expect(sources).toEqual({ memory: "task", model: "task", env: "project", test: "file", setup: "detected" });
});

test("a patch replaces lists", () => {
  expect(patchSettings({ ...defaultSettings, allow: ["a"] }, { allow: ["b"] }).allow).toEqual(["b"]);
});
