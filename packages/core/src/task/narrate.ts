import type { TaskEvent } from "../api/events.ts";
import type { Task } from "../api/task.ts";
import { firstLine } from "../text/clean.ts";
import { plural } from "../text/plural.ts";
import { describeLeftOut } from "../verification/findings.ts";
import { describePreview, findingTitle } from "../verification/verdict.ts";
import { describeReview } from "./review.ts";
import type { Step } from "./states.ts";

/** A `detail` is of the step above it, and a `milestone` stands alone. */
export type Line = { tone: "step" | "milestone" | "detail" | "caution"; text: string };

type Waiting = NonNullable<Task["waiting"]>;

const stepNames: Record<Step, string> = {
  plan: "Planning",
  answer: "Answering",
  implement: "Implementing",
  verify: "Testing on the server",
  self_check: "The agent checks its own work",
  review: "A second conversation reviews the change",
  deliver: "Delivering the branch",
};

const waitedFor: Record<Waiting["for"], string> = {
  rate_limit: "a rate limit to lift",
  outage: "the model's API to come back",
  test_slot: "a test slot",
  worker: "a worker, since none is running. Start one with `shonin worker`",
  turn: "its turn, since the workers, its project or its account are busy",
  task: "an earlier task",
  baseline: "the tests to finish on the base commit",
};

const waitedForInBrief: Record<Waiting["for"], string> = {
  rate_limit: "a rate limit",
  outage: "the model's API",
  test_slot: "a test slot",
  worker: "a worker",
  turn: "its turn",
  task: "an earlier task",
  baseline: "the baseline",
};

/** The events that read the same in the terminal and on the page. Null for any other. */
export function narrate(event: TaskEvent): Line | null {
  switch (event.type) {
    case "step_started":
      return { tone: "step", text: stepNames[event.step] ?? event.step };
    case "step_released":
      return caution("The step was stopped. It runs again when the task goes on.");
    case "step_lost":
      return caution("The process that ran this step died.");
    case "worker_left":
      return caution(`Worker ${event.worker} has left, so the task waits for another.`);
    case "agent_activity":
      return detail(
        event.activity === "thinking" ? "Thinking" : "Compacting the conversation, which has grown too long",
      );
    case "snapshot_taken":
      return detail(`Snapshot ${event.commit.slice(0, 7)}${event.isEmpty ? ", with no changes" : ""}`);
    case "files_left_out":
      return event.leftOut.length === 0 ? null : caution(event.leftOut.map(describeLeftOut).join(" "));
    case "message_refused":
      return caution("The commit-msg hook refused the agent's message");
    case "settings_adopted":
      return milestone(`Takes ${Object.keys(event.settings).join(", ")} from the settings of ${event.from}`);
    case "commits_taken_in": {
      if (event.commits.length === 0)
        return milestone(`Goes back to ${event.tip.slice(0, 7)}, as ${event.branch} has`);
      const authors = [...new Set(event.commits.map(({ author }) => author))].join(", ");
      return milestone(
        `Takes in ${plural(event.commits.length, "commit")} by ${authors} from ${event.branch}`,
      );
    }
    case "delivery_restored":
      return milestone(`Back at the earlier commit, as ${event.by} asked`);
    case "commit_signed":
      return milestone(`${event.tested.slice(0, 7)} signed by ${event.by}, as ${event.commit.slice(0, 7)}`);
    case "pull_request_opened":
      return milestone(`${event.commit.slice(0, 7)} is in the pull request ${event.url}`);
    case "audited":
      if (event.findings.length === 0) return detail("The audit has no findings.");
      return caution(`Audit: ${event.findings.map(findingTitle).join("; ")}`);
    case "previewed": {
      const { tone, text } = describePreview(event.preview);
      return tone === "caution" ? caution(text) : detail(text);
    }
    case "reviewed": {
      const remark = describeReview(event.review);
      return remark ? caution(remark.text) : detail("The reviewer made no remark.");
    }
    case "review_handed_back":
      return milestone("The reviewer's remarks go back to the agent");
    case "layout_handed_back":
      return milestone("What the browser showed goes back to the agent");
    case "findings_accepted":
      return milestone(`Findings on ${event.commit.slice(0, 7)} accepted by ${event.by}`);
    case "base_fixed":
      return event.isWaiting ? null : milestone(`Starts from ${event.base.commit.slice(0, 7)}`);
    case "merge_requested":
      return milestone(`Merge into ${event.target} asked for by ${event.by}`);
    case "rebased": {
      const rebased = `${event.base.ref} has moved, so the work was rebased onto ${event.base.commit.slice(0, 7)}`;
      return event.conflicts
        ? caution(`${rebased}, with conflicts in ${event.conflicts.paths.join(", ")}`)
        : milestone(rebased);
    }
    case "merge_finished":
      return (event.status === "merged" ? milestone : caution)(event.message);
    case "message_sent":
      return milestone(`${event.by} says (queued): ${firstLine(event.text, 200)}`);
    case "messages_read":
      return milestone(
        `The agent has read ${event.ids.length === 1 ? "the message" : `${event.ids.length} messages`}`,
      );
    case "turn_added":
      return milestone("A message is unread, so the agent gets another turn");
    case "pause_requested":
      return milestone(`Paused by ${event.by}`);
    case "rewound":
      return milestone(`Rewound to ${event.commit.slice(0, 7)} by ${event.by}`);
    case "files_attached":
      return milestone(`${event.by} attached ${event.files.map(({ name }) => name).join(", ")}`);
    case "lines_commented":
      return milestone(`${event.by} commented on ${plural(event.comments.length, "line")}`);
    case "taken_over":
      return milestone(`Taken over by ${event.by}`);
    case "handed_back":
      return milestone("The failure goes back to the agent");
    case "effort_raised":
      return milestone(`The same failure keeps coming, so the effort is raised to ${event.effort}`);
    case "waiting_began":
      return caution(describeWaiting(event));
    case "plan_approved":
      return milestone(`Approved by ${event.by}${event.note ? ", with a note" : ""}`);
    case "plan_sent_back":
      return milestone(`Sent back by ${event.by}`);
    case "replied":
      return milestone(`Resumed by ${event.by}`);
    case "settings_changed":
      return milestone(`Settings changed by ${event.by}: ${Object.keys(event.settings).join(", ")}`);
    case "cancelled":
      return milestone(`Cancelled by ${event.by}`);
    default:
      return null;
  }
}

export function describeWaiting(waiting: Waiting): string {
  const until = waiting.until === null ? "" : `, until ${new Date(waiting.until).toLocaleString()}`;
  return `Waiting for ${waitedFor[waiting.for] ?? waiting.for}${until}`;
}

/** For a list or a badge. */
export function labelWaiting({ waiting, after }: Pick<Task, "waiting" | "after">): string | null {
  if (!waiting) return null;
  return `waiting for ${(waiting.for === "task" && after) || (waitedForInBrief[waiting.for] ?? waiting.for)}`;
}

function milestone(text: string): Line {
  return { tone: "milestone", text };
}

function detail(text: string): Line {
  return { tone: "detail", text };
}

function caution(text: string): Line {
  return { tone: "caution", text };
}
