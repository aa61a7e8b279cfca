import { randomUUID } from "node:crypto";
import type { ModelRequest, Reply } from "@shonin/scripted-model/server";
import { execa } from "execa";
import type { Daemon } from "./daemon.ts";
import { needClaude } from "./needs.ts";

/** A model that plans at once, and whose writing turn runs one command. */
export function editingWith(command: () => string): (request: ModelRequest) => Reply {
  return ({ tools, step }) =>
    tools.includes("Write") && step === 0
      ? { tool: "Bash", input: { command: command() } }
      : { text: "Change one file.\n\nSHONIN: done" };
}

/** The planning turn and the writing turn of a task, without shonin. */
export async function takeBareTurns({ env }: Daemon, cwd: string): Promise<void> {
  const claude = (input: string, ...args: string[]): Promise<unknown> =>
    execa(needClaude(), ["-p", "--output-format", "stream-json", "--verbose", ...args], {
      cwd,
      env,
      extendEnv: false,
      input,
    });
  const conversation = randomUUID();
  await claude(
    "Plan the change",
    `--session-id=${conversation}`,
    "--permission-mode=dontAsk",
    "--tools=Read,Glob,Grep,Skill,Agent",
  );
  await claude(
    "Carry out the plan",
    `--resume=${conversation}`,
    "--permission-mode=default",
    "--allowedTools=Bash",
  );
}
