import type { Command } from "@shonin/host/run/types";
import type { Environment, Turn } from "../agent.ts";
import { longestCommandMs } from "../supervise.ts";

/** How to start the CLI for a turn. */
export function invocationFor(
  program: string,
  turn: Turn,
  guardArguments: string[],
): Pick<Command, "argv" | "cwd" | "env" | "view"> {
  return {
    argv: [
      program,
      ...["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
      ...conversationArguments(turn.conversation),
      ...turn.readable.map((folder) => `--add-dir=${folder}`),
      `--max-budget-usd=${turn.budgetUsd}`,
      ...(turn.model ? [`--model=${turn.model}`] : []),
      ...(turn.effort ? [`--effort=${turn.effort}`] : []),
      ...guardArguments,
    ],
    cwd: turn.folder,
    env: turnEnvironment(turn),
    ...(turn.investigate && { view: { hidden: [], readOnly: [turn.folder], writable: [] } }),
  };
}

function conversationArguments({ id, isNew, forkOf }: Turn["conversation"]): string[] {
  if (!forkOf) return [`${isNew ? "--session-id" : "--resume"}=${id}`];
  return [
    `--resume=${forkOf.id}`,
    `--resume-session-at=${forkOf.point}`,
    "--fork-session",
    `--session-id=${id}`,
  ];
}

export function turnEnvironment({ env, settings, effort }: Turn): Environment {
  const commandMs = String(longestCommandMs(settings));
  const unproxied = [env.no_proxy ?? env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  const hasProxy = Object.keys(env).some((name) => /^https?_proxy$/i.test(name));
  return {
    ...env,
    // A proxy cannot reach the hook on this machine's loopback.
    ...(hasProxy && { NO_PROXY: unproxied, no_proxy: unproxied }),
    // The variable beats the flag.
    ...(effort && env.CLAUDE_CODE_EFFORT_LEVEL && { CLAUDE_CODE_EFFORT_LEVEL: effort }),
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    // Memory is kept for each folder, outside it, and this folder is gone after the task.
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
    BASH_DEFAULT_TIMEOUT_MS: commandMs,
    BASH_MAX_TIMEOUT_MS: commandMs,
  };
}
