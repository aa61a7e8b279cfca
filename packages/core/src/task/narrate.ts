import type { TaskEvent } from "../api/events.ts";
import type { Task } from "../api/task.ts";
import { describePreview, findingTitle } from "../verification/verdict.ts";
import type { Step } from "./states.ts";

/** A `detail` is of the step above it, and `news` stands alone. */
export type Line = { tone: "step" | "news" | "detail" | "caution"; text: string };

type Waiting = NonNullable<Task["waiting"]>;

const stepNames: Record<Step, string> = {
  plan: "Planning",
  implement: "Implementing",
  verify: "Testing on the server",
  self_check: "The agent checks its own work",
  deliver: "Delivering the branch",
};

const waitedFor: Record<Waiting["for"], string> = {
  rate_limit: "a rate limit to lift",
  test_slot: "a test slot",
  task: "an earlier task",
  baseline: "the tests to finish on the base commit",
};

/** The events that read the same in the terminal and on the page. Null for any other. */
export function narrate(event: TaskEvent): Line | null {
  switch (event.type) {
    case "step_started":
      return { tone: "step", text: stepNames[event.step] ?? event.step };
    case "step_released":
      return caution("The daemon stopped this step. It runs again when there is a worker.");
    case "step_lost":
      return caution("The process that ran this step died.");
    case "worker_left":
      return caution(`Worker ${event.worker} has left, so the task waits for another.`);
    case "snapshot_taken":
      return detail(`Snapshot ${event.commit.slice(0, 7)}${event.isEmpty ? ", with no changes" : ""}`);
    case "audited":
      if (event.findings.length === 0) return detail("The audit has no findings.");
      return caution(`Audit: ${event.findings.map(findingTitle).join("; ")}`);
    case "previewed": {
      const { tone, text } = describePreview(event.preview);
      return tone === "caution" ? caution(text) : detail(text);
    }
    case "layout_handed_back":
      return news("What the browser showed goes back to the agent");
    case "findings_accepted":
      return news(`Findings on ${event.commit.slice(0, 7)} accepted by ${event.by}`);
    case "base_fixed":
      return event.isWaiting ? null : news(`Starts from ${event.base.commit.slice(0, 7)}`);
    case "merge_requested":
      return news(`Merge into ${event.target} asked for by ${event.by}`);
    case "rebased": {
      const rebased = `${event.base.ref} has moved, so the work was rebased onto ${event.base.commit.slice(0, 7)}`;
      return event.conflicts
        ? caution(`${rebased}, with conflicts in ${event.conflicts.paths.join(", ")}`)
        : news(rebased);
    }
    case "merge_finished":
      return (event.status === "merged" ? news : caution)(event.message);
    case "taken_over":
      return news(`Taken over by ${event.by}`);
    case "handed_back":
      return news("The failure goes back to the agent");
    case "effort_raised":
      return news(`The same failure keeps coming, so the effort is raised to ${event.effort}`);
    case "waiting_began":
      return caution(describeWaiting(event));
    case "plan_approved":
      return news(`Approved by ${event.by}`);
    case "plan_sent_back":
      return news(`Sent back by ${event.by}`);
    case "replied":
      return news(`Resumed by ${event.by}`);
    case "settings_changed":
      return news(`Settings changed by ${event.by}: ${Object.keys(event.settings).join(", ")}`);
    case "cancelled":
      return news(`Cancelled by ${event.by}`);
    default:
      return null;
  }
}

export function describeWaiting(waiting: Waiting): string {
  const until = waiting.until === null ? "" : `, until ${new Date(waiting.until).toLocaleString()}`;
  return `Waiting for ${waitedFor[waiting.for] ?? waiting.for}${until}`;
}

function news(text: string): Line {
  return { tone: "news", text };
}

function detail(text: string): Line {
  return { tone: "detail", text };
}

function caution(text: string): Line {
  return { tone: "caution", text };
}
