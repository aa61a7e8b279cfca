import type { TaskEvent } from "@shonin/core/api/events";
import { type Line, narrate } from "@shonin/core/task/narrate";
import type { SideJob } from "@shonin/core/task/states";
import { firstLine, stripColours } from "@shonin/core/text/clean";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import { summariseRun } from "@shonin/core/verification/verdict";
import { quote } from "../terminal/layout.ts";
import { bold, dim, red, yellow } from "../terminal/style.ts";
import { baselineLines, checkLines, nameLines } from "./evidence.ts";
import { endOfFailure } from "./failure.ts";
import { shotLines } from "./preview.ts";
import { stopwatch } from "./time.ts";

const styles: Record<Line["tone"], (text: string) => string> = {
  step: bold,
  milestone: (text) => text,
  detail: (text) => dim(`  ${text}`),
  caution: yellow,
};

/** The columns that `stamped` takes. */
export const stampWidth = 7;

/** What was done, without anything that the agent said. An event that is not news gives no lines. */
export function progressLines(event: TaskEvent, width: number): string[] {
  const oneLine = (text: string, used: number): string =>
    firstLine(text, Math.max(20, Math.min(width, 160) - used));
  switch (event.type) {
    case "command_started":
      return [`  ${dim(event.phase)} ${oneLine(event.command, event.phase.length + 3)}`];
    case "tool_call":
      return [`  ${dim(event.tool)} ${oneLine(event.summary, event.tool.length + 3)}`];
    case "tool_denied":
      return [
        `  ${yellow(`Denied ${event.tool}`)} ${oneLine(event.summary, event.tool.length + 10)}`,
        ...quote(event.fix ?? event.reason, width, "  "),
      ];
    case "agent_activity":
      // A model thinks before nearly every call, so that is for the status line.
      return event.activity === "thinking" ? [] : narrated(event);
    case "agent_retry":
      return [yellow(`  The model's API failed (${oneLine(event.error, 40)}); retry ${event.attempt}`)];
    case "notice":
      return [`  ${yellow("!")} ${event.text}`];
    case "tests_finished":
      return [
        ...(hasNoNewFailure(event.run)
          ? [`  ${summariseRun(event.run)}`]
          : [`  ${red(summariseRun(event.run))}`, ...nameLines(event.run.failedTests, "✗")]),
        ...checkLines(event.checks ?? [], event.run.outcome === "passed"),
        ...(event.failure ? quote(endOfFailure(event.failure.report), width, "  ") : []),
      ];
    case "message_refused":
      return [...narrated(event), ...quote(endOfFailure(event.report), width, "  ")];
    case "baseline_finished":
      return baselineLines(event.baseline, width);
    case "previewed":
      return [...narrated(event), ...shotLines(event.preview, width)];
    default:
      return narrated(event);
  }
}

/** What a side job printed. Every line names the job, so that none reads as the task's own test run. */
export function jobLines(event: TaskEvent, job: SideJob, width: number): string[] {
  const room = width - job.length - 5;
  const lines =
    event.type === "command_output"
      ? quote(stripColours(event.text), room)
      : progressLines(event, room).map((line) => line.trimStart());
  return lines.map((line) => `  ${dim(`[${job}]`)} ${line}`);
}

function narrated(event: TaskEvent): string[] {
  const line = narrate(event);
  return line ? [styles[line.tone](line.text)] : [];
}

/** Puts the time since `start` in front of the first line. */
export function stamped(lines: string[], at: string, start: string): string[] {
  const time = stopwatch(Date.parse(at) - Date.parse(start)).padStart(stampWidth - 2);
  return lines.map((line, index) => `${index === 0 ? dim(time) : " ".repeat(time.length)}  ${line}`);
}
