import type { TaskEvent } from "@shonin/core/api/events";
import { adviseOnPark, labelPark } from "@shonin/core/task/advice";
import { narrate } from "@shonin/core/task/narrate";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import { describeBaseline, summariseRun } from "@shonin/core/verification/verdict";
import { describeFailedChecks } from "../parts/failed-checks.ts";

export type Entry =
  | { kind: "step"; text: string }
  | { kind: "said"; text: string; isReviewer?: boolean }
  | { kind: "message"; by: string; text: string; isRead: boolean }
  | { kind: "note"; text: string; quote?: string; tone?: "amber" | "danger" }
  | { kind: "denial"; tool: string; summary: string; reason: string; fix: string | null }
  | {
      kind: "fold";
      label: string;
      summary: string;
      input?: string;
      output: string | null;
      isError?: boolean;
    };

/** `isTestRun` marks what a self-checked task may not show. */
export type Row = Entry & { key: number; at: string | null; isTestRun: boolean };

/** Null for an event that is not news, and for one from a newer daemon. */
export function entryFor(event: TaskEvent): Entry | null {
  switch (event.type) {
    case "agent_text":
      return { kind: "said", text: event.text };
    case "agent_thinking":
      return { kind: "fold", label: "Thinking", summary: event.text.slice(0, 200), output: event.text };
    case "agent_stderr":
    case "agent_raw":
      return {
        kind: "fold",
        label: event.type.slice("agent_".length),
        summary: event.text.slice(0, 200),
        output: event.text,
      };
    case "tool_call":
      return { kind: "fold", label: event.tool, summary: event.summary, input: event.input, output: null };
    case "tool_denied":
      return {
        kind: "denial",
        tool: event.tool,
        summary: event.summary,
        reason: event.reason,
        fix: event.fix,
      };
    case "command_started":
      return { kind: "fold", label: `Server ${event.phase}`, summary: event.command, output: "" };
    case "created":
      return note(`Created by ${event.by}`);
    case "agent_session":
      return event.model ? note(`Model ${event.model}`) : null;
    case "agent_retry":
      return caution(`The model's API failed (${event.error}); retry ${event.attempt}`);
    case "notice":
      return note(event.text);
    case "plan_proposed":
      return note(
        `Revision ${event.plan.revision} of the plan ${event.plan.by ? `written by ${event.plan.by}` : "proposed"}`,
      );
    case "plan_approved":
      return note(`Approved by ${event.by}`, event.note);
    case "message_sent":
      return { kind: "message", by: event.by, text: event.text, isRead: false };
    case "plan_sent_back":
      return note(`Sent back by ${event.by}`, event.note);
    case "replied":
      return note(`Resumed by ${event.by}`, event.text ?? undefined);
    case "tests_finished": {
      const failedChecks = describeFailedChecks(event.run, event.checks ?? []);
      if (failedChecks) return { kind: "note", text: failedChecks, tone: "danger" };
      return {
        kind: "note",
        text: summariseRun(event.run),
        tone: hasNoNewFailure(event.run) ? undefined : "danger",
      };
    }
    case "message_refused":
      return note("The commit-msg hook refused the agent's message", event.report);
    case "baseline_finished":
      return note(describeBaseline(event.baseline));
    case "proof_finished":
      return event.run && note(`Without the change: ${summariseRun(event.run)}`);
    case "recheck_requested":
      return note(`Recheck asked for by ${event.by}`);
    case "recheck_finished":
      return (event.status === "broken" ? caution : note)(event.message);
    case "parked":
      return caution(`Parked: ${labelPark(event)}. ${adviseOnPark(event)?.next ?? ""}`);
    case "done":
      return note(`Pushed ${event.commit.slice(0, 7)} to ${event.branch}`);
    default: {
      const line = narrate(event);
      if (line?.tone === "step") return { kind: "step", text: line.text };
      return line && (line.tone === "caution" ? caution : note)(line.text);
    }
  }
}

function note(text: string, quote?: string): Entry {
  return { kind: "note", text, quote };
}

function caution(text: string): Entry {
  return { kind: "note", text, tone: "amber" };
}
