import type { Client } from "@shonin/client/client";
import { ApiError } from "@shonin/client/request";
import type { Task } from "@shonin/core/api/task";
import { hasRole } from "@shonin/core/people/roles";
import type { ParkReason } from "@shonin/core/task/states";
import { UsageError } from "../exit.ts";
import { readSettingsFlags, type SettingsFlags } from "../settings-flags.ts";
import { refuseInsideStep } from "../step.ts";
import { ask, choose, discardTypeahead, sayAboveQuestion } from "../terminal/ask.ts";
import { columns } from "../terminal/layout.ts";
import { say, warn } from "../terminal/output.ts";
import { bold } from "../terminal/style.ts";
import { baselineLines } from "../views/evidence.ts";
import { requestLines } from "../views/request.ts";
import { type Asking, reviewFindings } from "./review.ts";
import { markShown } from "./shown.ts";

type Choice = "approve" | "send back" | "reply" | "budget" | "test command" | "setup command" | "cancel";
type Menu = { question: string; choices: Choice[] };
type Decision = () => Promise<Task>;

const parkChoices: Partial<Record<ParkReason, Choice[]>> = {
  budget: ["budget"],
  stalled: ["reply", "test command"],
  setup: ["reply", "test command", "setup command"],
};

/** Asks at the gate or at a park. True once the task has moved on, by this person's decision or another's. */
export async function askPerson(client: Client, task: Task, { signal, leave }: Asking): Promise<boolean> {
  const menu = await menuFor(client, task);
  await discardTypeahead();
  say("", ...requestLines(task, columns(process.stderr)), "");
  const open = new AbortController();
  const asking = { leave, signal: AbortSignal.any([signal, open.signal]) };
  void hasMovedOn(client, task, asking.signal).then((hasMoved) => hasMoved && open.abort());
  try {
    if (task.parked?.reason === "evidence") return await reviewFindings(client, task, asking);
    return await askUntilAccepted(client, task, menu, asking);
  } catch (error) {
    const wasBeaten = open.signal.aborted || (error instanceof ApiError && error.status === 409);
    if (signal.aborted || !wasBeaten) throw error;
    warn("Someone else decided meanwhile.");
    return true;
  } finally {
    open.abort();
  }
}

async function askUntilAccepted(
  client: Client,
  task: Task,
  { question, choices }: Menu,
  { signal, leave }: Asking,
): Promise<boolean> {
  while (true) {
    const choice = await choose(question, [...choices, "cancel", leave], signal);
    if (choice === null || choice === "detach" || choice === "quit") return false;
    try {
      const decision = await complete(client, task, choice, signal);
      if (!decision) continue;
      await decision();
      say("");
      return true;
    } catch (error) {
      const isBadAnswer =
        error instanceof UsageError || (error instanceof ApiError && [400, 403].includes(error.status));
      if (!isBadAnswer) throw error;
      warn(error.message);
    }
  }
}

async function menuFor(client: Client, { parked, baseline }: Task): Promise<Menu> {
  if (parked) return { question: "What now?", choices: parkChoices[parked.reason] ?? ["reply"] };
  const person = await client.whoAmI();
  if (person && !hasRole(person, "approver"))
    return { question: "Waiting for an approver.", choices: ["send back"] };
  const otherTests: Choice[] = baseline?.status === "failing" ? ["test command"] : [];
  return { question: "Approve this plan?", choices: ["approve", ...otherTests, "send back"] };
}

/** Asks for whatever the choice needs. Null goes back to the choices. */
async function complete(
  client: Client,
  task: Task,
  choice: Choice,
  signal: AbortSignal,
): Promise<Decision | null> {
  const { id } = task;
  const replyWith = async (question: string, flag: keyof SettingsFlags): Promise<Decision | null> => {
    const value = await ask(bold(question), signal);
    const settings = value ? await readSettingsFlags({ [flag]: value }) : undefined;
    return settings ? () => client.reply(id, { settings }) : null;
  };
  switch (choice) {
    case "approve":
      refuseInsideStep("approve a plan");
      return () => client.approve(id, { planHash: task.plan?.hash ?? "" });
    case "send back": {
      const note = await ask(bold("What should change?"), signal);
      return note ? () => client.revise(id, note) : null;
    }
    case "reply": {
      const needsText = task.parked?.reason === "question";
      const text = await ask(bold(needsText ? "Your answer:" : "Your reply, or Enter to try again:"), signal);
      return text === null || (needsText && !text)
        ? null
        : () => client.reply(id, { text: text || undefined });
    }
    case "budget":
      return replyWith("New budget for the whole task, in dollars:", "budget");
    case "test command": {
      if (task.parked) return replyWith("Test command:", "test");
      refuseInsideStep("approve a plan");
      const test = await ask(bold("Approve with this test command:"), signal);
      return test ? () => client.approve(id, { planHash: task.plan?.hash ?? "", settings: { test } }) : null;
    }
    case "setup command":
      return replyWith("Setup command:", "setup");
    case "cancel":
      return () => client.cancel(id);
  }
}

/** A failure here only means that the question stays up; answering it then shows the cause. */
async function hasMovedOn(client: Client, task: Task, signal: AbortSignal): Promise<boolean> {
  try {
    for await (const frame of client.followTask(task.id, { after: task.seq, signal })) {
      if ("state" in frame && frame.state !== task.state) return true;
      if (frame.type === "baseline_finished") {
        sayAboveQuestion(baselineLines(frame.baseline, columns(process.stderr)));
        markShown(frame);
      }
    }
    return false;
  } catch {
    return false;
  }
}
