import { realpathSync } from "node:fs";
import { type Ancestor, assumed, shellFor } from "@shonin/core/guard/ancestry";
import { readAncestry } from "@shonin/host/ancestry/ancestry";

/** What would stand above `command` if the agent that started this process ran it. */
export function ancestryFor(command: string): Ancestor[] {
  const chain = readAncestry(process.ppid);
  const first = chain.findIndex((ancestor) => !isLauncher(ancestor));
  const real = first === -1 ? [] : chain.slice(first);
  const agent = real.find(isClaude);
  if (agent) agent.role = "agent";
  return [...shellsFor(command), ...(agent ? [] : [assumed("agent", "claude")]), ...real];
}

function shellsFor(command: string): Ancestor[] {
  const { SHELL = "" } = process.env;
  // The agent may start the shell by either of its paths.
  const paths = new Set([SHELL, realPath(SHELL)].filter((path) => /\/(bash|zsh)$/.test(path)));
  return [shellFor(command), ...[...paths].map((path) => shellFor(command, path))];
}

function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** It started this hook, and will be gone before the command runs. */
function isLauncher({ name, commandLine }: Ancestor): boolean {
  return /^((ba|da|z|k|a)?sh|g?timeout|env|npx|npm( .*)?)$/.test(name) && /\sguard\b/.test(commandLine);
}

function isClaude({ pid, name, commandLine }: Ancestor): boolean {
  const program = /^(?:(?:\S*\/)?node )?(\S*)/.exec(commandLine)?.[1] ?? "";
  const isNamed = [name, program].some((word) => /(^|\/)claude(\.exe)?$/.test(word));
  return isNamed || String(pid) === process.env.CLAUDE_PID;
}
