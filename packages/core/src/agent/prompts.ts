import type { TaskRecord } from "../task/record.ts";

/** Set when the conversation is new, so that the agent knows only what this prompt tells it. */
export type Handover = { diff: string | null } | null;

type Section = string | false | null | undefined;

// Every prompt opens with our own words: one that starts with "/" would run as a slash command.
const opening =
  "You are working under shonin, which supervises this task. Nobody can answer you during a turn.";

const noteTags = {
  revision: "plan_sent_back_with_note",
  reply: "reply_from_person",
  stopped: "why_your_turn_was_stopped",
  findings: "commit_sent_back_for_these_findings",
  rebased: "your_work_was_rebased",
  layout: "seen_in_a_browser",
};

export function planPrompt(task: TaskRecord, handover: Handover): string {
  return join([
    opening,
    "Write a plan for the task. You can read the repository, and you cannot change it. A person will read the plan, and nothing is implemented until they approve it. Say which files change and how, how the change will be tested, and what you assumed. Keep it as short as the task allows.",
    tagged("task", task.prompt),
    handover && task.plan && tagged("previous_plan", task.plan.text),
    ...notes(task, handover),
    task.plan && "Write the whole plan again, not only what changed.",
    task.settings.test !== false &&
      `The work will be judged by the server running \`${task.settings.test}\`.`,
    ending("Your final message is the plan, in Markdown."),
  ]);
}

export function implementPrompt(task: TaskRecord, handover: Handover): string {
  const { snapshot, lastFailure } = task.machine;
  const isFirst = handover !== null || snapshot === null;
  const showsFailure = lastFailure && (lastFailure.isNew || handover);
  return join([
    opening,
    isFirst
      ? "A person approved the plan below. Implement it in this folder."
      : "Go on with the approved plan.",
    ...(isFirst ? background(task, handover) : []),
    isFirst && failingAlready(task),
    interrupted(task),
    showsFailure &&
      "The server ran the tests on your work, and they did not pass. Find the cause and fix it.",
    showsFailure && tagged("test_run", lastFailure.report),
    ...notes(task, handover),
    groundRules(task),
    tools(task),
    ending("Say briefly what you changed."),
  ]);
}

export function selfCheckPrompt(task: TaskRecord, handover: Handover): string {
  return join([
    opening,
    "This project has no test command, so check your own work now. Read your change against the task and the plan, run what can be run, and fix what you find. Say what you checked and what you could not.",
    ...(handover ? background(task, handover) : []),
    interrupted(task),
    ...notes(task, handover),
    tools(task),
    ending("Keep your final message short."),
  ]);
}

function background(task: TaskRecord, handover: Handover): Section[] {
  return [
    tagged("task", task.prompt),
    tagged("approved_plan", task.plan?.text ?? ""),
    handover?.diff && "An earlier conversation began this work. Its changes are already in the folder:",
    handover?.diff && tagged("diff", handover.diff),
  ];
}

function failingAlready({ baseline }: TaskRecord): Section {
  if (baseline?.status !== "failing" && baseline?.status !== "unable") return null;
  const names = baseline.run?.failedTests.join("\n");
  return tagged("failing_before_your_change", names || (baseline.run?.summary ?? baseline.report ?? ""));
}

function notes({ machine }: TaskRecord, handover: Handover): Section[] {
  return machine.notes
    .filter((note) => note.isNew || handover)
    .map((note) => tagged(noteTags[note.kind], note.text));
}

function interrupted({ machine }: TaskRecord): Section {
  return (
    machine.interruption && "Your last turn was cut off. Look at the state of the files before you go on."
  );
}

function groundRules({ settings }: TaskRecord): string {
  const files = "Leave your work in the folder; there is no need to commit, and never push.";
  if (settings.test === false) return files;
  return `${files} When you finish, the server runs \`${settings.test}\` on a clean copy of your files, without those that git ignores. Only that run counts. Do not delete, skip or weaken a test to make it pass. If the tests contradict the task, stop as blocked and say how.`;
}

function tools({ settings }: TaskRecord): string {
  return [
    `Everything that you start shares a memory cap of ${settings.memory}, and is ended with your turn.`,
    settings.test !== false &&
      "`shonin test` runs the tests; `shonin test -- ARGS` passes arguments to the runner.",
    settings.preview !== false &&
      `The server will also serve your work with \`${settings.preview.command}\` and check its layout. \`shonin shot URL --out DIR\` takes the same pictures.`,
    "`shonin reap` ends whatever your earlier commands left running. Use it in place of pkill or killall.",
  ]
    .filter(Boolean)
    .join(" ");
}

function ending(lead: string): string {
  return [
    `${lead} Its last line must be exactly one of these, with no formatting around it:`,
    "SHONIN: done",
    "SHONIN: blocked <the reason>",
    "To ask the person a question, end with the question and neither line.",
  ].join("\n");
}

function tagged(tag: string, text: string): string {
  return `<${tag}>\n${text}\n</${tag}>`;
}

function join(sections: Section[]): string {
  return sections.filter(Boolean).join("\n\n");
}
