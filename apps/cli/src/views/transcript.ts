import type { TaskEvent } from "@shonin/core/api/events";
import { adviseOnPark } from "@shonin/core/task/advice";
import { jobOf } from "@shonin/core/task/pending";
import { stripColours } from "@shonin/core/text/clean";
import { summariseRun } from "@shonin/core/verification/verdict";
import { quote } from "../terminal/layout.ts";
import { bold, cyan, dim, yellow } from "../terminal/style.ts";
import { checkLines, nameLines } from "./evidence.ts";
import { jobLines, progressLines } from "./progress.ts";
import { agentName, short } from "./settings.ts";
import { commentLines } from "./words.ts";

/** An event in full. What comes from the agent is marked as the agent's on every line. */
export function transcriptLines(event: TaskEvent, width: number): string[] {
  const fromAgent = (label: string, text: string): string[] =>
    quote(stripColours(text), width - label.length - 3).map((line) => `  ${cyan(label)} ${line}`);
  const job = jobOf(event);
  if (job) return jobLines(event, job, width);
  switch (event.type) {
    case "created":
      return [bold(`Created by ${event.by}`), ...quote(event.prompt, width, "  ")];
    case "agent_started":
      return [
        dim(`  ${agentName(event.agent)}${event.agent.login ? `, billed to ${event.agent.login}` : ""}`),
      ];
    case "agent_session":
      return event.model ? [dim(`  Model ${event.model}`)] : [];
    case "agent_text":
      return fromAgent("agent says", event.text);
    case "agent_thinking":
      return fromAgent("agent thinks", event.text);
    case "agent_activity":
      return event.activity === "thinking" ? [dim("  Thinking")] : progressLines(event, width);
    case "tool_call":
      return fromAgent("agent calls", `${event.tool} ${event.summary}`);
    case "tool_result":
      return fromAgent("agent reads", event.text);
    case "agent_stderr":
      return fromAgent("agent stderr", event.text);
    case "agent_raw":
      return fromAgent("agent raw", event.text);
    case "command_output":
      return quote(stripColours(event.text), width, "  ");
    case "tests_finished":
      return [
        `  ${summariseRun(event.run)}`,
        ...nameLines(event.run.failedTests, "✗"),
        ...checkLines(event.checks ?? [], event.run.outcome === "passed"),
      ];
    case "reviewed": {
      const remarks = event.comments.map((each) => ({ ...each, by: event.review.reviewer, isOpinion: true }));
      return [...progressLines(event, width), ...commentLines(remarks, width)];
    }
    case "proof_finished":
      return event.run ? [`Without the change: ${summariseRun(event.run)}`] : [];
    case "recheck_requested":
      return [`Recheck asked for by ${event.by}`];
    case "recheck_finished":
      return [event.message];
    case "answered":
      return ["Answered"];
    case "message_sent":
      return [`Message from ${event.by}`, ...quote(event.text, width, "  ")];
    case "plan_approved":
      return [...progressLines(event, width), ...(event.note ? quote(event.note, width, "  ") : [])];
    case "plan_proposed":
      return [`Plan revision ${event.plan.revision} waits for approval`];
    case "plan_sent_back":
      return [...progressLines(event, width), ...quote(event.note, width, "  ")];
    case "rewound":
    case "replied":
      return [...progressLines(event, width), ...(event.text ? quote(event.text, width, "  ") : [])];
    case "parked":
      return [yellow(adviseOnPark(event).title), ...quote(event.message, width, "  ")];
    case "done":
      return [`Pushed ${short(event.commit)} to ${event.branch}`];
    default:
      return progressLines(event, width);
  }
}
