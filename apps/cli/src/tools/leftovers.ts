import type { Leftover, Leftovers } from "@shonin/host/leftovers/leftovers";
import { RUN_VARIABLE } from "@shonin/host/run/marker";
import { isInsideStep } from "../step.ts";
import { plural, table } from "../terminal/layout.ts";

const longestCommand = 120;

/** Null outside a task's step. `shonin cap` marks a run too, but has no agent to tell its leftovers from. */
export function currentRun(): string | null {
  return (isInsideStep() && process.env[RUN_VARIABLE]) || null;
}

export function leftoverLines({ ended, survivors }: Leftovers): string[] {
  return [...section("Ended", ended), ...section("Could not end", survivors)];
}

function section(verb: string, processes: Leftover[]): string[] {
  if (processes.length === 0) return [];
  const rows = processes.map(({ pid, command }) => [
    String(pid),
    command.replace(/\s+/g, " ").slice(0, longestCommand),
  ]);
  return [`${verb} ${plural(processes.length, "leftover")}:`, ...table(rows, "  ")];
}
