import type { AgentEvent } from "@shonin/core/agent/events";

const STDERR_TAIL = 2000;

/** Keeps the end of stderr, which says why a CLI gave no result. */
export function readStderrLine(stream: { stderrTail: string }, line: string): AgentEvent[] {
  if (line.trim() === "") return [];
  stream.stderrTail = `${stream.stderrTail}\n${line}`.slice(-STDERR_TAIL).trim();
  return [{ type: "agent_stderr", text: line }];
}
