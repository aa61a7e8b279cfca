import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Settings } from "@shonin/core/project/settings";
import { limitsFor } from "@shonin/core/project/units";
import { shellWord } from "@shonin/core/text/shell-word";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import { firstOnPath } from "../task-variables.ts";

const roomForAgent = 512 * 2 ** 20;

/** Writes a `shonin` into `folder` that runs this very install, with this Node, whatever a step's PATH holds. */
export async function installTools(folder: string, cli: readonly string[]): Promise<void> {
  const quoted = cli.map(shellWord).join(" ");
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(join(folder, "shonin"), `#!/bin/sh\nexec ${quoted} "$@"\n`, 0o755);
}

/** What `shonin test` and `shonin reap` need in an agent's environment. */
export function withTools(
  env: Record<string, string>,
  folder: string,
  settings: Settings,
): Record<string, string> {
  const { test, build, testTimeout } = settings;
  const { memoryBytes } = limitsFor(settings, "agent");
  return {
    ...firstOnPath(folder, env),
    // Under the step's own cap, so that a runaway test is stopped before the agent is, and the agent reads why.
    SHONIN_TEST_MEMORY: `${memoryBytes - Math.min(roomForAgent, Math.floor(memoryBytes / 2))}B`,
    SHONIN_TEST_TIMEOUT: testTimeout,
    ...(test !== false && { SHONIN_TEST_COMMAND: test }),
    ...(build !== false && { SHONIN_BUILD_COMMAND: build }),
  };
}
