import type { Client } from "@shonin/client/client";
import { ApiError } from "@shonin/client/request";
import type { Baseline } from "@shonin/core/api/evidence";
import type { Task } from "@shonin/core/api/task";
import { spentBudget } from "@shonin/core/task/budget";
import { hasLostPredecessor } from "@shonin/core/task/chain";
import { describeCost } from "@shonin/core/task/cost";
import { openDenials, withGrants } from "@shonin/core/task/denials";
import type { ParkReason } from "@shonin/core/task/states";
import { offerAtPark, offerKnownFailures } from "@shonin/core/verification/known-failures";
import { callerIs, mayDecide, nameDecider, needsCaller } from "../caller.ts";
import { messageOf, UsageError } from "../exit.ts";
import { readSettingsFlags, type SettingsFlags, withKnownFailures } from "../settings-flags.ts";
import { refuseInsideStep } from "../step.ts";
import { ask, choose, discardTypeahead, sayAboveQuestion } from "../terminal/ask.ts";
import { columns } from "../terminal/layout.ts";
import { say, warn } from "../terminal/output.ts";
import { bold } from "../terminal/style.ts";
import { allowedNote } from "../views/denials.ts";
import { baselineLines } from "../views/evidence.ts";
import { requestLines } from "../views/request.ts";
import { editPlan } from "./edit-plan.ts";
import { type Asking, reviewFindings } from "./review.ts";
import { markShown } from "./shown.ts";

type Choice =
  | "approve"
  | "with a note"
  | "edit"
  | "grant and plan again"
  | "allow and go on"
  | "known failures"
  | "send back"
  | "reply"
  | "budget"
  | "test command"
  | "setup command"
  | "cancel";
type Menu = { question: string; choices: Choice[] };
type Shown = { task: Task; stale: AbortController };
/** Null if nothing came of it. */
type Decision = () => Promise<Task | null>;

const parkChoices: Partial<Record<ParkReason, Choice[]>> = {
  budget: ["budget"],
  stalled: ["reply", "test command"],
  setup: ["reply", "test command", "setup command"],
};

/** Asks at the gate or at a park. True once the task has moved on, by this person's decision or another's. */
export async function askPerson(client: Client, task: Task, { signal, leave }: Asking): Promise<boolean> {
  await discardTypeahead();
  say("", ...requestLines(task, columns(process.stderr)), "");
  const open = new AbortController();
  const asking = { leave, signal: AbortSignal.any([signal, open.signal]) };
  // The baseline may end while the question is open, and change what there is to choose.
  const shown = { task, stale: new AbortController() };
  const onBaseline = (baseline: Baseline): void => {
    shown.task = { ...task, baseline };
    if (baseline.status === "failing") shown.stale.abort();
  };
  void hasMovedOn(client, task, onBaseline, asking.signal).then((hasMoved) => hasMoved && open.abort());
  try {
    while (true) {
      try {
        if (task.parked?.reason === "evidence") return await reviewFindings(client, task, asking);
        return await askFromMenu(client, shown, asking);
      } catch (error) {
        if (!(await isBadAnswer(client, task, error))) throw error;
        warn(messageOf(error));
      }
    }
  } catch (error) {
    const wasBeaten = open.signal.aborted || (error instanceof ApiError && error.status === 409);
    if (signal.aborted || !wasBeaten) throw error;
    warn("Someone else decided meanwhile.");
    return true;
  } finally {
    open.abort();
  }
}

async function askFromMenu(client: Client, shown: Shown, { signal, leave }: Asking): Promise<boolean> {
  while (true) {
    shown.stale = new AbortController();
    const { task, stale } = shown;
    const { question, choices } = menuFor(task);
    const choice = await choose(
      question,
      [...choices, ...(mayDecide("cancel", task) ? ["cancel" as const] : []), leave],
      AbortSignal.any([signal, stale.signal]),
    ).catch((error: unknown) => {
      if (signal.aborted || !stale.signal.aborted) throw error;
    });
    if (choice === undefined) continue;
    if (choice === null || choice === "detach" || choice === "quit") return false;
    const decision = await complete(client, task, choice, signal);
    if (!(await decision?.())) continue;
    say("");
    return true;
  }
}

/** A conflict is either a refusal of this answer, or a sign that someone else has answered. */
async function isBadAnswer(client: Client, asked: Task, error: unknown): Promise<boolean> {
  if (!(error instanceof ApiError)) return error instanceof UsageError;
  if (error.status !== 409) return [400, 403, 413].includes(error.status);
  const { state, parked, plan } = await client.getTask(asked.id);
  return state === asked.state && parked?.id === asked.parked?.id && plan?.hash === asked.plan?.hash;
}

function menuFor(task: Task): Menu {
  const { parked, baseline } = task;
  const mayApprove = callerIs("approver");
  if (!needsCaller(task))
    return {
      question: `Waiting for ${nameDecider(task)}.`,
      choices: !parked && mayDecide("revise", task) ? ["send back"] : [],
    };
  const offer = parked ? offerAtPark(task) : offerKnownFailures(task);
  const known: Choice[] = offer && mayApprove ? ["known failures"] : [];
  const allowing = parked ? "allow and go on" : "grant and plan again";
  const allow: Choice[] = mayApprove && openDenials(task).length > 0 ? [allowing] : [];
  if (parked) {
    const remedies = mayApprove && !hasLostPredecessor(parked) ? parkChoices[parked.reason] : undefined;
    return { question: "What now?", choices: [...(remedies ?? ["reply"]), ...allow, ...known] };
  }
  const otherTests: Choice[] = baseline?.status === "failing" ? ["test command"] : [];
  // No choice starts with n: whoever types it means no.
  return {
    question: "Approve this plan?",
    choices: ["approve", "with a note", "edit", ...allow, ...known, ...otherTests, "send back"],
  };
}

/** Asks for whatever the choice needs. Null goes back to the choices. */
async function complete(
  client: Client,
  task: Task,
  choice: Choice,
  signal: AbortSignal,
): Promise<Decision | null> {
  const { id } = task;
  const parkId = task.parked?.id;
  const planHash = task.plan?.hash ?? "";
  const replyWith = async (
    question: string,
    flags: (value: string) => SettingsFlags,
  ): Promise<Decision | null> => {
    const value = await ask(bold(question), signal);
    const settings = value ? await readSettingsFlags(flags(value)) : undefined;
    return settings ? () => client.reply(id, { settings, parkId }) : null;
  };
  switch (choice) {
    case "approve":
      refuseInsideStep("approve a plan");
      return () => client.approve(id, { planHash });
    case "with a note": {
      refuseInsideStep("approve a plan");
      const note = await ask(bold("Approve with this note:"), signal);
      return note ? () => client.approve(id, { planHash, note }) : null;
    }
    case "edit": {
      refuseInsideStep("edit a plan");
      const { plan } = task;
      return plan && (() => editPlan(client, id, plan));
    }
    case "known failures": {
      refuseInsideStep("change a task's settings");
      const settings = withKnownFailures(task);
      return () =>
        task.parked ? client.reply(id, { settings, parkId }) : client.approve(id, { planHash, settings });
    }
    case "grant and plan again":
    case "allow and go on": {
      refuseInsideStep("change a task's settings");
      const grants = openDenials(task).map(({ grant }) => grant);
      const settings = withGrants(task.settings, grants);
      return () =>
        task.parked
          ? client.reply(id, { settings, parkId })
          : client.revise(id, allowedNote, { planHash, settings });
    }
    case "send back": {
      const note = await ask(bold("What should change?"), signal);
      return note ? () => client.revise(id, note, { planHash }) : null;
    }
    case "reply": {
      const needsText = task.parked?.reason === "question";
      const bare =
        task.parked && (task.parked.reason === "paused" || hasLostPredecessor(task.parked))
          ? "go on"
          : "try again";
      const text = await ask(bold(needsText ? "Your answer:" : `Your reply, or Enter to ${bare}:`), signal);
      return text === null || (needsText && !text)
        ? null
        : () => client.reply(id, { text: text || undefined, parkId });
    }
    case "budget": {
      const { key, raised } = spentBudget(task);
      const question = (unit: string): string =>
        `New budget for the whole task, in ${unit} (${describeCost(task)} so far; such as ${raised}):`;
      return key === "budgetTokens"
        ? replyWith(question("tokens"), (count) => ({ set: [`budgetTokens=${count}`] }))
        : replyWith(question("dollars"), (budget) => ({ budget }));
    }
    case "test command": {
      if (task.parked) return replyWith("Test command:", (test) => ({ test }));
      refuseInsideStep("approve a plan");
      const test = await ask(bold("Approve with this test command:"), signal);
      return test ? () => client.approve(id, { planHash, settings: { test } }) : null;
    }
    case "setup command":
      return replyWith("Setup command:", (setup) => ({ setup }));
    case "cancel":
      return () => client.cancel(id);
  }
}

/** A failure here only means that the question stays up; answering it then shows the cause. */
async function hasMovedOn(
  client: Client,
  task: Task,
  onBaseline: (baseline: Baseline) => void,
  signal: AbortSignal,
): Promise<boolean> {
  try {
    for await (const frame of client.followTask(task.id, { after: task.seq, signal })) {
      if ("state" in frame && frame.state !== task.state) return true;
      if (frame.type === "plan_proposed") return true;
      if (frame.type === "baseline_finished") {
        sayAboveQuestion(baselineLines(frame.baseline, columns(process.stderr)));
        markShown(frame);
        onBaseline(frame.baseline);
      }
    }
    return false;
  } catch {
    return false;
  }
}
