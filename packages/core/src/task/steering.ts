import type { Message } from "../api/collaboration.ts";
import type { Change } from "../api/events.ts";
import type { Task } from "../api/task.ts";
import { Refusal } from "./commands.ts";
import type { TaskRecord } from "./record.ts";
import { agentSteps, isSettled, type ParkReason } from "./states.ts";

/** The parks that another turn could answer. After any other, a message waits for the reply. */
const agentsParks: ParkReason[] = ["question", "blocked", "stalled", "no_change", "evidence"];
const milestones: Change["type"][] = ["plan_proposed", "answered", "implemented", "checked"];
/** After each of these, the task would go on by itself. */
const handovers: Change["type"][] = [
  ...(["step_released", "step_lost", "waiting_began", "turn_added", "message_refused"] as const),
  ...([
    "implemented",
    "handed_back",
    "layout_handed_back",
    "checked",
    "reviewed",
    "review_handed_back",
  ] as const),
];

export function decideMessage(task: TaskRecord, text: string, by: string): Change[] {
  const { id, state, machine, settings } = task;
  if (isSettled(state)) {
    const fixes: Partial<Record<Task["state"], string>> = {
      awaiting_approval: "Approve its plan with a note, or send it back.",
      cancelled: "Start a new task.",
    };
    throw new Refusal(
      `No agent is at work on task ${id}: its state is ${state}. ${fixes[state] ?? "Reply to it instead."}`,
    );
  }
  const isSteered = canSteer(settings) && machine.isRunning && agentSteps.includes(machine.step);
  return [{ type: "message_sent", text, arrives: isSteered ? "tool_call" : "turn", by }];
}

/** A running step parks the task itself, once it has stored the turn's files and cost. */
export function decidePause(task: TaskRecord, by: string): Change[] {
  if (task.parked?.reason === "paused" || task.isPausing) return [];
  if (isSettled(task.state))
    throw new Refusal(
      `Task ${task.id} is not at work, so there is nothing to pause: its state is ${task.state}.`,
    );
  return [{ type: "pause_requested", by }, ...(task.machine.isRunning ? [] : [pausedBy(by)])];
}

/** What a step's report comes to, given what people said or asked for while it ran. */
export function yieldToPeople(task: TaskRecord, reported: Change[]): Change[] {
  const changes = unreadMessages(task).length > 0 ? withAnotherTurn(reported) : reported;
  const last = changes.at(-1);
  const { pausingFor } = task.machine;
  return pausingFor !== null && last && handovers.includes(last.type)
    ? [...changes, pausedBy(pausingFor)]
    : changes;
}

export function pausedBy(by: string): Change {
  return { type: "parked", reason: "paused", message: `${by} paused the task.` };
}

export function unreadMessages({ messages }: Pick<Task, "messages">): Message[] {
  return messages.filter(({ status }) => status === "queued");
}

export function canSteer({ agent }: Pick<Task["settings"], "agent">): boolean {
  return agent === "claude";
}

/** Where a message stands, in the same words for the terminal and the page. */
export function describeMessage(
  { status, arrives }: Pick<Message, "status" | "arrives">,
  { settings, state }: Pick<Task, "settings" | "state">,
): string {
  if (status === "read") return "read";
  if (state === "cancelled") return "never read";
  if (state === "needs_human") return "queued, until the task goes on";
  if (!canSteer(settings)) return `queued for its next turn, since ${settings.agent} cannot be steered`;
  return arrives === "tool_call" ? "queued for its next tool call" : "queued for its next turn";
}

function withAnotherTurn(changes: Change[]): Change[] {
  const [before, last] = [changes.slice(0, -1), changes.at(-1)];
  const added: Change = { type: "turn_added" };
  if (last?.type === "done")
    return [...before, { type: "branch_pushed", branch: last.branch, commit: last.commit }, added];
  const wouldEnd =
    last?.type === "parked" ? agentsParks.includes(last.reason) : last && milestones.includes(last.type);
  return wouldEnd ? [...before, added] : changes;
}
