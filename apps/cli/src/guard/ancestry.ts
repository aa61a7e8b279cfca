import { type Ancestor, assumed, claudeShellsFor } from "@shonin/core/guard/ancestry";
import { readAncestry } from "@shonin/host/ancestry/ancestry";

/** What would stand above `command` if the agent that started this process ran it. */
export function ancestryFor(command: string): Ancestor[] {
  const chain = readAncestry(process.ppid);
  const first = chain.findIndex((ancestor) => !isLauncher(ancestor));
  const real = first === -1 ? [] : chain.slice(first);
  const agent = real.find(isClaude);
  if (agent) agent.role = "agent";
  return [
    ...claudeShellsFor(command, process.env.SHELL),
    ...(agent ? [] : [assumed("agent", "claude")]),
    ...real,
  ];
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
