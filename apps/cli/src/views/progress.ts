import type { TaskEvent } from "@shonin/core/api/events";
import { type Line, narrate } from "@shonin/core/task/narrate";
import { firstLine } from "@shonin/core/text/clean";
import { quote } from "../terminal/layout.ts";
import { bold, dim, red, yellow } from "../terminal/style.ts";
import { baselineLines, nameLines, runSummary } from "./evidence.ts";
import { endOfFailure } from "./failure.ts";
import { shotLines } from "./preview.ts";
import { stopwatch } from "./time.ts";

const styles: Record<Line["tone"], (text: string) => string> = {
  step: bold,
  news: (text) => text,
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
    case "agent_retry":
      return [yellow(`  The model's API failed (${oneLine(event.error, 40)}); retry ${event.attempt}`)];
    case "notice":
      return [`  ${yellow("!")} ${event.text}`];
    case "tests_finished":
      if (event.run.outcome === "passed") return [`  ${runSummary(event.run)}`];
      return [
        `  ${red(runSummary(event.run))}`,
        ...nameLines(event.run.failedTests, "✗"),
        ...quote(endOfFailure(event.failure?.report ?? ""), width, "  "),
      ];
    case "baseline_finished":
      return baselineLines(event.baseline, width);
    case "previewed":
      return [...narrated(event), ...shotLines(event.preview, width)];
    default:
      return narrated(event);
  }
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
