import type { TaskEvent } from "@shonin/core/api/events";
import type { TestRun } from "@shonin/core/api/test-run";
import { parkAdvice } from "@shonin/core/task/advice";
import type { Step } from "@shonin/core/task/states";
import { describeBaseline, describeCounts, findingTitle } from "@shonin/core/verification/verdict";
import { describeWaiting } from "../parts/waiting.ts";

export type Entry =
  | { kind: "step"; text: string }
  | { kind: "said"; text: string }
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

const stepNames: Record<Step, string> = {
  plan: "Planning",
  implement: "Implementing",
  verify: "Testing on the server",
  self_check: "The agent checks its own work",
  deliver: "Pushing the branch",
};

/** Null for an event that is not news, and for one from a newer daemon. */
export function entryFor(event: TaskEvent): Entry | null {
  switch (event.type) {
    case "step_started":
      return { kind: "step", text: stepNames[event.step] ?? event.step };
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
    case "step_released":
      return caution("The daemon stopped this step. It runs again when there is a worker.");
    case "step_lost":
      return caution("The process that ran this step died.");
    case "plan_proposed":
      return note(`Revision ${event.plan.revision} of the plan proposed`);
    case "plan_sent_back":
      return note(`Sent back by ${event.by}`, event.note);
    case "plan_approved":
      return note(`Approved by ${event.by}`);
    case "replied":
      return note(`Resumed by ${event.by}`, event.text ?? undefined);
    case "settings_changed":
      return note(`Settings changed by ${event.by}: ${Object.keys(event.settings).join(", ")}`);
    case "snapshot_taken":
      return note(`Snapshot ${event.commit.slice(0, 7)}${event.isEmpty ? ", with no changes" : ""}`);
    case "tests_finished":
      return {
        kind: "note",
        text: summaryOf(event.run),
        tone: event.run.outcome === "passed" ? undefined : "danger",
      };
    case "baseline_finished":
      return note(describeBaseline(event.baseline));
    case "audited":
      if (event.findings.length === 0) return note("The audit has no findings.");
      return caution(`Audit: ${event.findings.map(findingTitle).join("; ")}`);
    case "findings_accepted":
      return note(`Findings on ${event.commit.slice(0, 7)} accepted by ${event.by}`);
    case "proof_finished":
      return event.run && note(`Without the change: ${summaryOf(event.run)}`);
    case "recheck_requested":
      return note(`Recheck asked for by ${event.by}`);
    case "recheck_finished":
      return (event.status === "broken" ? caution : note)(event.message);
    case "handed_back":
      return note("The failure goes back to the agent");
    case "effort_raised":
      return note(`The same failure keeps coming, so the effort is raised to ${event.effort}`);
    case "waiting_began":
      return caution(describeWaiting(event));
    case "parked":
      return caution(`Parked: ${event.reason.replace("_", " ")}. ${parkAdvice[event.reason]?.next ?? ""}`);
    case "done":
      return note(`Pushed ${event.commit.slice(0, 7)} to ${event.branch}`);
    case "cancelled":
      return note(`Cancelled by ${event.by}`);
    default:
      return null;
  }
}

function summaryOf({ summary, counts }: TestRun): string {
  return `${summary} (${describeCounts(counts)})`;
}

function note(text: string, quote?: string): Entry {
  return { kind: "note", text, quote };
}

function caution(text: string): Entry {
  return { kind: "note", text, tone: "amber" };
}
