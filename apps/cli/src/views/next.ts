import type { Task } from "@shonin/core/api/task";
import { canTakeOver } from "@shonin/core/task/landing";
import type { ParkReason } from "@shonin/core/task/states";
import { table } from "../terminal/layout.ts";
import { say } from "../terminal/output.ts";
import { cyan, dim } from "../terminal/style.ts";
import { shortHash } from "./request.ts";
import { short } from "./settings.ts";

type Step = [command: string, purpose: string];

/** The commands that make sense for this task now. */
export function sayNextSteps(task: Task): void {
  const rows = nextSteps(task).map(([command, purpose]) => [cyan(`shonin ${command}`), dim(purpose)]);
  if (rows.length > 0) say("", ...table(rows, "  "));
}

export function nextSteps(task: Task): Step[] {
  const { id, state, plan, parked, commit } = task;
  const cancel: Step = [`cancel ${id}`, "End the task"];
  const shots: Step[] = task.preview?.shots.length
    ? [[`show ${id} --shots DIR`, "Save the screenshots"]]
    : [];
  const work: Step[] =
    commit === null
      ? []
      : [
          [`diff ${id}`, "Read the changes"],
          ...shots,
          [`checkout ${id}`, state === "done" ? "Switch to the branch" : "Fetch the unverified work"],
        ];
  if (state === "done") return [...work, [`receipt ${id}`, "Print the evidence"], ...landingSteps(task)];
  if (state === "cancelled") return work;
  const attach: Step[] = canTakeOver(task) ? [[`attach ${id}`, "Take over, in the agent's folder"]] : [];
  if (parked?.reason === "evidence" && commit !== null) {
    const accept: Step = [`accept ${id} --commit ${short(commit)}`, "Accept this commit"];
    return [accept, [`reply ${id} "TEXT"`, "Send it back"], ...attach, ...work, cancel];
  }
  if (parked) {
    return [
      replyStep(task, parked.reason),
      [`logs ${id}`, "Read the transcript"],
      ...attach,
      ...work,
      cancel,
    ];
  }
  if (state !== "awaiting_approval" || !plan) return [[`watch ${id}`, "Follow it"]];
  const approve = `approve ${id} --plan ${shortHash(plan)}`;
  const otherTests: Step[] =
    task.baseline?.status === "failing" ? [[`${approve} --test "COMMAND"`, "Approve with other tests"]] : [];
  return [[approve, "Approve this revision"], ...otherTests, [`revise ${id} "NOTE"`, "Send it back"], cancel];
}

export function mergeCommand(tasks: Task[]): string {
  const flags = tasks.every(({ verification }) => verification?.kind === "server")
    ? []
    : ["--allow-self-checked"];
  return ["merge", ...tasks.map(({ id }) => id), ...flags].join(" ");
}

function landingSteps(task: Task): Step[] {
  const { id, base, merge } = task;
  if (merge?.status === "merged") return [];
  if (merge?.status === "pending") return [[`merge ${id}`, "Follow the merge"]];
  return [
    [mergeCommand([task]), `Merge into ${base.ref}`],
    [`pr ${id}`, "Open a pull request"],
  ];
}

function replyStep({ id, settings, costUsd }: Task, reason: ParkReason): Step {
  switch (reason) {
    case "budget":
      return [`reply ${id} --budget ${Math.ceil(2 * Math.max(settings.budgetUsd, costUsd ?? 0))}`, "Go on"];
    case "setup":
    case "agent_error":
    case "delivery":
    case "interrupted":
      return [`reply ${id}`, "Try again"];
    default:
      return [`reply ${id} "TEXT"`, "Answer the agent"];
  }
}
