import type { BacklogItem } from "@shonin/core/api/backlog";
import type { Parked, Task } from "@shonin/core/api/task";
import { isFree } from "@shonin/core/backlog/choose";
import { spentBudget } from "@shonin/core/task/budget";
import { hasLostPredecessor } from "@shonin/core/task/chain";
import type { Decision } from "@shonin/core/task/commands";
import { openDenials } from "@shonin/core/task/denials";
import { canTakeOver, deliveryOf } from "@shonin/core/task/landing";
import { pendingJobs } from "@shonin/core/task/pending";
import { shellLine } from "@shonin/core/text/shell-word";
import { offerAtPark, offerKnownFailures } from "@shonin/core/verification/known-failures";
import { askForTests } from "@shonin/core/verification/mutation";
import { callerIs, mayDecide } from "../caller.ts";
import { table } from "../terminal/layout.ts";
import { say } from "../terminal/output.ts";
import { cyan, dim } from "../terminal/style.ts";
import { replyCommand } from "./denials.ts";
import { short, shortHash } from "./settings.ts";

export type Step = [command: string, purpose: string];

const decisions: Record<string, Decision["type"]> = {
  approve: "approve",
  accept: "accept",
  revise: "revise",
  reply: "reply",
  say: "say",
  pause: "pause",
  cancel: "cancel",
  merge: "merge",
  attach: "take_over",
  pr: "open_pull_request",
};
const changesSettings = / --(allow-denied|known-failures|budget|set)\b/;

/** The commands that make sense for this task now, and that this person may run. */
export function sayNextSteps(task: Task): void {
  saySteps(nextSteps(task));
}

export function saySteps(steps: Step[]): void {
  const rows = steps.map(([command, purpose]) => [cyan(`shonin ${command}`), dim(purpose)]);
  if (rows.length > 0) say("", ...table(rows, "  "));
}

export function nextSteps(task: Task): Step[] {
  return stepsFor(task).filter(([command]) => {
    const [verb = ""] = command.split(" ", 1);
    if (verb === "run") return callerIs("member");
    if (changesSettings.test(command) && !callerIs("approver")) return false;
    const decision = decisions[verb];
    return decision === undefined || mayDecide(decision, task);
  });
}

function stepsFor(task: Task): Step[] {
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
          ...(task.snapshots.length > 1
            ? [[`attempts ${id}`, "Compare attempts, or go back to one"] satisfies Step]
            : []),
          ...shots,
          [`checkout ${id}`, state === "done" ? "Switch to the branch" : "Fetch the unverified work"],
        ];
  const allow: Step[] =
    openDenials(task).length > 0
      ? [
          [
            replyCommand(task, "--allow-denied"),
            `Allow the denied calls, and ${state === "awaiting_approval" ? "plan again" : "go on"}`,
          ],
        ]
      : [];
  const watch: Step[] = pendingJobs(task)
    .filter((job) => job === "recheck" || job === "proof" || job === "merge")
    .slice(-1)
    .map((job) => [`watch ${id}`, `Follow the ${job}`]);
  if (state === "done" && task.kind === "question")
    return [
      [`reply ${id} "QUESTION"`, "Ask a follow-up"],
      [`run --answer ${id}`, "Start a task from this answer"],
      ...allow,
    ];
  const review: Step[] =
    task.merge && task.merge.status !== "refused"
      ? []
      : [
          [`reply ${id} --comment PATH:LINE "TEXT"`, "Ask for a change"],
          ...(askForTests(task)
            ? [[`reply ${id} --survivors`, "Ask for tests of what they miss"] satisfies Step]
            : []),
        ];
  if (state === "done")
    return [
      ...watch,
      ...(task.mutation?.status === "pending"
        ? [[`show ${id}`, "See what the tests miss, once the mutants have run"] satisfies Step]
        : []),
      ...work,
      [`receipt ${id}`, "Print the evidence"],
      ...review,
      ...allow,
      ...landingSteps(task),
    ];
  if (state === "cancelled") return [...work, ...(task.earlierDelivery ? landingSteps(task) : [])];
  const attach: Step[] = canTakeOver(task) ? [[`attach ${id}`, "Take over, in the agent's folder"]] : [];
  if (parked?.reason === "evidence" && commit !== null) {
    const accept: Step = [
      `accept ${id} --commit ${short(commit)}`,
      task.merge?.status === "pending"
        ? `Accept it, and merge it into ${task.merge.target}`
        : "Accept this commit",
    ];
    return [accept, [replyCommand(task, '"TEXT"'), "Send it back"], ...allow, ...attach, ...work, cancel];
  }
  if (parked) {
    return [
      replyStep(task, parked),
      ...allow,
      ...(offerAtPark(task)
        ? [
            [
              replyCommand(task, "--known-failures"),
              "Go on, with the base's failures as known ones",
            ] satisfies Step,
          ]
        : []),
      [`logs ${id}`, "Read the transcript"],
      ...attach,
      ...work,
      cancel,
    ];
  }
  if (state !== "awaiting_approval" || !plan)
    return [
      [`watch ${id}`, "Follow it"],
      [`say ${id} "TEXT"`, "Tell the agent something"],
      [`pause ${id}`, "Stop it for now"],
    ];
  const approve = `approve ${id} --plan ${shortHash(plan)}`;
  const otherTests: Step[] =
    task.baseline?.status === "failing" ? [[`${approve} --test "COMMAND"`, "Approve with other tests"]] : [];
  const known: Step[] = offerKnownFailures(task)
    ? [[`${approve} --known-failures`, "Approve, with the base's failures as known ones"]]
    : [];
  return [
    [approve, "Approve this revision"],
    [`${approve} --edit`, "Change it yourself, and approve that"],
    ...allow,
    ...known,
    ...otherTests,
    [replyCommand(task, '"NOTE"'), "Send it back"],
    cancel,
  ];
}

export function backlogSteps(
  items: BacklogItem[],
  place: Partial<Record<"project" | "repo" | "base", string>>,
): Step[] {
  const done = items.flatMap(({ task }) => (task?.state === "done" ? task : []));
  const steps = callerIs("approver")
    ? mergeCommands(done).map((command): Step => [command, "Merge what is done"])
    : [];
  const next = items.find(isFree);
  if (!next || !callerIs("member")) return steps;
  const flags = (["project", "repo", "base"] as const).flatMap((flag) =>
    place[flag] ? [`--${flag}`, place[flag]] : [],
  );
  const from = shellLine(["run", "--from", next.file, ...flags]);
  return [...steps, [from, `Start item ${next.number}`], [`${from} --all`, "Start all, in order"]];
}

/** A command takes one target, and a chain merges in order, so only neighbours share one. */
export function mergeCommands(tasks: Task[]): string[] {
  const end = tasks.findIndex(({ merge }) => merge?.target !== tasks[0]?.merge?.target);
  if (end === -1) return tasks.length > 0 ? [mergeCommand(tasks)] : [];
  return [mergeCommand(tasks.slice(0, end)), ...mergeCommands(tasks.slice(end))];
}

function mergeCommand(tasks: Task[]): string {
  const target = tasks[0]?.merge?.target;
  const kinds = tasks.map((task) => deliveryOf(task)?.verification.kind);
  const flags = [
    ...(kinds.includes("no_new_failures") ? ["--allow-known-failures"] : []),
    ...(kinds.includes("self") || kinds.includes("unknown") ? ["--allow-self-checked"] : []),
    ...(target ? [shellLine(["--into", target])] : []),
  ];
  return ["merge", ...tasks.map(({ id }) => id), ...flags].join(" ");
}

function landingSteps(task: Task): Step[] {
  const { id, base, merge } = task;
  if (merge && merge.status !== "refused") return [];
  return [
    [mergeCommand([task]), `Merge into ${merge?.target ?? base.ref}`],
    [`pr ${id}`, task.pullRequest ? "Update the pull request" : "Open a pull request"],
  ];
}

function replyStep(task: Task, parked: Parked): Step {
  if (hasLostPredecessor(parked)) return [replyCommand(task), "Go on without that work"];
  switch (parked.reason) {
    case "budget": {
      const { key, raised } = spentBudget(task);
      return [
        replyCommand(task, `${key === "budgetUsd" ? "--budget " : `--set ${key}=`}${raised}`),
        "Go on, with that as the new ceiling",
      ];
    }
    case "paused":
      return [replyCommand(task), "Go on; add words in quotes to change course"];
    case "setup":
    case "agent_error":
    case "delivery":
    case "interrupted":
      return [replyCommand(task), "Try again"];
    default:
      return [replyCommand(task, '"TEXT"'), "Answer the agent"];
  }
}
