import type { TaskEvent } from "@shonin/core/api/events";
import type { Step } from "@shonin/core/task/states";
import { firstLine } from "@shonin/core/text/clean";
import { findingTitle } from "@shonin/core/verification/verdict";
import { quote } from "../terminal/layout.ts";
import { bold, dim, red, yellow } from "../terminal/style.ts";
import { baselineLines, nameLines, runSummary } from "./evidence.ts";
import { endOfFailure } from "./failure.ts";
import { short } from "./settings.ts";
import { describeWaiting, stopwatch } from "./time.ts";

const stepNames: Record<Step, string> = {
  plan: "Planning",
  implement: "Implementing",
  verify: "Testing on the server",
  self_check: "The agent checks its own work",
  deliver: "Pushing the branch",
};

/** The columns that `stamped` takes. */
export const stampWidth = 7;

/** What was done, without anything that the agent said. An event that is not news gives no lines. */
export function progressLines(event: TaskEvent, width: number): string[] {
  const oneLine = (text: string, used: number): string =>
    firstLine(text, Math.max(20, Math.min(width, 160) - used));
  switch (event.type) {
    case "step_started":
      return [bold(stepNames[event.step])];
    case "step_released":
      return [yellow("The daemon stopped this step. It runs again when there is a worker.")];
    case "step_lost":
      return [yellow("The process that ran this step died.")];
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
    case "snapshot_taken":
      return [dim(`  Snapshot ${short(event.commit)}${event.isEmpty ? ", with no changes" : ""}`)];
    case "tests_finished":
      if (event.run.outcome === "passed") return [`  ${runSummary(event.run)}`];
      return [
        `  ${red(runSummary(event.run))}`,
        ...nameLines(event.run.failedTests, "✗"),
        ...quote(endOfFailure(event.failure?.report ?? ""), width, "  "),
      ];
    case "baseline_finished":
      return baselineLines(event.baseline, width);
    case "audited":
      if (event.findings.length === 0) return ["  The audit has no findings."];
      return event.findings.map((finding) => yellow(`  Audit: ${findingTitle(finding)}`));
    case "findings_accepted":
      return [`Findings on ${short(event.commit)} accepted by ${event.by}`];
    case "handed_back":
      return ["The failure goes back to the agent"];
    case "effort_raised":
      return [`The same failure keeps coming, so the effort is raised to ${event.effort}`];
    case "waiting_began":
      return [yellow(describeWaiting(event))];
    case "plan_approved":
      return [`Approved by ${event.by}`];
    case "plan_sent_back":
      return [`Sent back by ${event.by}`];
    case "replied":
      return [`Resumed by ${event.by}`];
    case "settings_changed":
      return [`Settings changed by ${event.by}: ${Object.keys(event.settings).join(", ")}`];
    case "cancelled":
      return [`Cancelled by ${event.by}`];
    default:
      return [];
  }
}

/** Puts the time since `start` in front of the first line. */
export function stamped(lines: string[], at: string, start: string): string[] {
  const time = stopwatch(Date.parse(at) - Date.parse(start)).padStart(stampWidth - 2);
  return lines.map((line, index) => `${index === 0 ? dim(time) : " ".repeat(time.length)}  ${line}`);
}
