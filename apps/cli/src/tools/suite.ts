import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Settings } from "@shonin/core/project/settings";
import { repositoryRoot } from "../repository/root.ts";
import { isInsideStep } from "../step.ts";

export type Suite = Pick<Settings, "build" | "env"> & {
  test: string;
  root: string;
  capFlags: string[] | null;
};

/** The project's commands: the task's own inside a step, and elsewhere those of the files as they are now. */
export function findSuite(): Promise<Suite> {
  return isInsideStep() ? suiteOfTask() : suiteOfCheckout();
}

async function suiteOfTask(): Promise<Suite> {
  const { SHONIN_TEST_COMMAND: test, SHONIN_BUILD_COMMAND: build } = process.env;
  if (!test) throw new Error("This task has no test command. Check your work another way.");
  const { SHONIN_TEST_MEMORY: memory, SHONIN_TEST_TIMEOUT: timeout } = process.env;
  const capFlags = memory && timeout ? ["--memory", memory, "--timeout", timeout] : null;
  const root = await repositoryRoot().catch(() => process.cwd());
  return { test, build: build || false, env: {}, root, capFlags };
}

async function suiteOfCheckout(): Promise<Suite> {
  const [{ parseSettingsFile }, { resolveSettings }, { detectInCheckout }] = await Promise.all([
    import("@shonin/core/project/settings-file"),
    import("@shonin/core/project/resolve"),
    import("../repository/detect.ts"),
  ]);
  const root = await repositoryRoot();
  const file = parseSettingsFile(await readFile(join(root, "shonin.toml"), "utf8").catch(() => ""));
  if ("error" in file) throw new Error(file.error);
  const detected = await detectInCheckout(root);
  const { test, build, env } = resolveSettings({ detected, file: file.settings }).settings;
  if (test === false) throw new Error(`${root} has no test command. Set \`test\` in its shonin.toml.`);
  return { test, build, env, root, capFlags: null };
}
