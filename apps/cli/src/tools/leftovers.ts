import { formatDuration, formatSize } from "@shonin/core/project/units";
import { plural } from "@shonin/core/text/plural";
import type { Leftover, Leftovers } from "@shonin/host/leftovers/leftovers";
import type { Listed, Survey } from "@shonin/host/leftovers/orphans";
import { RUN_VARIABLE } from "@shonin/host/run/marker";
import { isInsideStep } from "../step.ts";
import { table } from "../terminal/layout.ts";

const longestCommand = 120;

/** Null outside a task's step. `shonin cap` marks a run too, but has no agent to tell its leftovers from. */
export function currentRun(): string | null {
  return (isInsideStep() && process.env[RUN_VARIABLE]) || null;
}

export function leftoverLines({ ended, survivors }: Leftovers): string[] {
  return [...section("Ended", ended), ...section("Could not end", survivors)];
}

export function orphanLines({ folder, orphans }: Survey): string[] {
  const cells = ({ pid, ageMs, rssBytes, command }: Listed, branch: string): string[] => [
    `${branch}${pid}`,
    formatDuration(ageMs),
    formatSize(rssBytes),
    shorten(command),
  ];
  const rows = orphans.flatMap((orphan) => [
    cells(orphan, ""),
    ...orphan.descendants.map((each) => cells(each, "└ ")),
  ]);
  return [
    `${plural(orphans.length, "orphan")} under ${folder}:`,
    ...table([["PID", "AGE", "MEMORY", "COMMAND"], ...rows], "  "),
  ];
}

function section(verb: string, processes: Leftover[]): string[] {
  if (processes.length === 0) return [];
  const rows = processes.map(({ pid, command }) => [String(pid), shorten(command)]);
  return [`${verb} ${plural(processes.length, "leftover")}:`, ...table(rows, "  ")];
}

function shorten(command: string): string {
  return command.replace(/\s+/g, " ").slice(0, longestCommand);
}
