import { ownMessage } from "../task/commit-message.ts";
import type { Note, TaskRecord } from "../task/record.ts";
import { checksIn } from "../verification/named-checks.ts";
import { maxRemarks } from "./remarks.ts";

/** Set when the conversation is new, so that the agent knows only what this prompt tells it. */
export type Handover = { diff: string | null } | null;

export type Briefing = {
  handover: Handover;
  /** Those that the conversation does not hold yet. */
  notes: Note[];
  /** A turn that cannot write may run commands in a copy. */
  canInvestigate: boolean;
};

type Section = string | false | null | undefined;

// Every prompt opens with our own words: one that starts with "/" would run as a slash command.
const opening =
  "You are working under shonin, which supervises this task. Nobody can answer you during a turn.";

const noteTags: Record<Note["kind"], string> = {
  approval: "plan_approved_with_note",
  answer: "earlier_question_and_answer",
  said: "message_from_person",
  comments: "review_comments_from_person",
  review: "remarks_of_a_reviewing_model",
  attached: "files_attached_by_person",
  revision: "plan_sent_back_with_note",
  asked: "what_you_had_said_to_the_person",
  reply: "reply_from_person",
  stopped: "why_your_turn_was_stopped",
  findings: "commit_sent_back_for_these_findings",
  rebased: "your_work_was_rebased",
  taken_in: "commits_by_a_person",
  message: "commit_message_refused_by_the_repository_hook",
  allowed: "refused_earlier_and_now_allowed",
  layout: "seen_in_a_browser",
};

export function planPrompt(task: TaskRecord, { handover, notes, canInvestigate }: Briefing): string {
  return join([
    opening,
    reach(task, canInvestigate),
    "Write a plan for the task. A person will read the plan, and nothing is implemented until they approve it. Say which files change and how, how the change will be tested, and what you assumed. Keep it as short as the task allows.",
    tagged("task", task.prompt),
    task.plan?.by
      ? tagged("previous_plan_as_a_person_edited_it", task.plan.text)
      : handover && task.plan && tagged("previous_plan", task.plan.text),
    ...notes.map(tell),
    (task.plan || !handover) && "Write the whole plan again, not only what changed.",
    task.settings.test !== false &&
      `The work will be judged by the server running \`${task.settings.test}\`.`,
    ending("Your final message is the plan, in Markdown."),
  ]);
}

export function answerPrompt(task: TaskRecord, { handover, notes, canInvestigate }: Briefing): string {
  return join([
    opening,
    reach(task, canInvestigate),
    "Answer the person's question about this repository. Name the files and lines that your answer rests on, and say what you did not check.",
    tagged("question", task.prompt),
    ...notes.map(tell),
    !handover && "Where the person has said more since, answer that.",
    ending("Your final message is the answer, in Markdown."),
  ]);
}

/** For a message that reaches a running turn. The turn may have written its ending already. */
export function steeringPrompt(note: Note): string {
  return `${tell(note)}\n\nTake this into account. Then end as you were told to, with the whole of your final message, even if you have written one already.`;
}

/** How a message starts, by which it can be found in a conversation. */
export function markOf({ seq }: Note): string {
  return `<${noteTags.said} id=${seq}>`;
}

/** `log` holds the messages of the base's latest commits. */
export function implementPrompt(task: TaskRecord, { handover, notes }: Briefing, log: string = ""): string {
  const { lastFailure } = task.machine;
  // A turn that was paused at once, or could not log in, has left a snapshot and never seen its prompt.
  const isFirst = handover !== null || task.attempts === 0;
  const showsFailure = lastFailure && (lastFailure.isNew || handover);
  return join([
    opening,
    isFirst
      ? "A person approved the plan below. Implement it in this folder."
      : "Go on with the approved plan.",
    ...(isFirst ? background(task, handover) : []),
    knownFailures(task) || (isFirst && failingAlready(task)),
    interrupted(task),
    showsFailure &&
      "The server ran the tests and checks on your work, and one did not pass. Find the cause and fix it.",
    showsFailure && tagged("test_run", lastFailure.report),
    ...notes.map(tell),
    notes.some(({ kind }) => kind === "review") &&
      "Those remarks are a model's opinion. Fix what is right, and say in your summary why you left the rest.",
    groundRules(task),
    tools(task),
    isFirst && log && tagged("recent_commit_messages", log),
    commitMessage(task),
    ending(
      "Summarise the whole change for its reviewer, briefly: what it does, and anything that they would want to know, such as behaviour that you altered or left undone.",
    ),
  ]);
}

export function selfCheckPrompt(task: TaskRecord, { handover, notes }: Briefing): string {
  return join([
    opening,
    "This project has no test command, so check your own work now. Read your change against the task and the plan, run what can be run, and fix what you find. Say what you checked and what you could not.",
    ...(handover ? background(task, handover) : []),
    interrupted(task),
    ...notes.map(tell),
    tools(task),
    task.commitMessage !== task.machine.acceptedMessage && commitMessage(task),
    ending("Keep your final message short."),
  ]);
}

/** The reviewer gets nothing that the author said of its work. */
export function reviewPrompt({ prompt, plan, approval, machine }: TaskRecord, diff: string): string {
  const said = machine.notes.filter(({ kind }) => ["reply", "said", "comments"].includes(kind));
  return join([
    opening,
    "Review a change that someone else made. This folder holds the changed repository, which you can read. Look for what tests and linters would miss: behaviour that differs from the task, a mistake that suits a wrong test, a missed case, or harm to other callers. Leave out style, praise, and what you would not hold a merge for.",
    tagged("task", prompt),
    tagged("approved_plan", [plan?.text, approval?.note].filter(Boolean).join("\n\n")),
    ...said.map((note) => tell({ ...note, wasSent: false })),
    tagged("diff", diff),
    `End with a JSON list of at most ${maxRemarks} remarks, each on a line of a file as it is now. With nothing to say, give an empty list.`,
    tagged(
      "remarks",
      '[{"path": "src/dates.js", "line": 12, "text": "What is wrong, and a case that shows it"}]',
    ),
  ]);
}

function background(task: TaskRecord, handover: Handover): Section[] {
  return [
    tagged("task", task.prompt),
    tagged("approved_plan", task.plan?.text ?? ""),
    task.plan?.by && "A person edited that plan. Where it differs from what you wrote, theirs holds.",
    handover?.diff && "An earlier conversation began this work. Its changes are already in the folder:",
    handover?.diff && tagged("diff", handover.diff),
  ];
}

function commitMessage(task: TaskRecord): string {
  const scope = ownMessage(task) === null ? "your change" : "all of that commit, not this turn alone";
  return `The server makes one commit of your work. In your final message, write the message for ${scope}, between <commit_message> and </commit_message>. Follow the style of the repository's own log, and leave out trailers that credit you.`;
}

function knownFailures({ settings }: TaskRecord): Section {
  const names = settings.knownFailures.join("\n");
  return names && tagged("known_failures_that_need_not_pass", names);
}

function failingAlready({ baseline }: TaskRecord): Section {
  if (baseline?.status !== "failing" && baseline?.status !== "unable") return null;
  const names = baseline.run?.failedTests.join("\n");
  return tagged("failing_before_your_change", names || (baseline.run?.summary ?? baseline.report ?? ""));
}

function tell(note: Note): Section {
  if (note.kind === "said") return `${markOf(note)}\n${note.text}\n</${noteTags.said}>`;
  const caution = note.wasSent && "An earlier turn may have acted on this already. Do nothing twice.";
  return note.text && join([tagged(noteTags[note.kind], note.text), caution]);
}

function reach({ settings }: TaskRecord, canInvestigate: boolean): string {
  if (!canInvestigate) return "You can read the repository, and you cannot change it.";
  const tests = settings.test === false ? "" : " `shonin test` runs the tests.";
  return `You can read the repository, and run commands to investigate it.${tests} Each command starts at the top of a throwaway copy, with no secrets and no outside network, and nothing that it writes is kept after your turn. Only commands see that copy and its installed dependencies. The first may wait for their installation.`;
}

function interrupted({ machine }: TaskRecord): Section {
  return (
    machine.interruption && "Your last turn was cut off. Look at the state of the files before you go on."
  );
}

function groundRules({ settings }: TaskRecord): string {
  const files = "Leave your work in the folder; there is no need to commit, and never push.";
  if (settings.test === false) return files;
  const commands = checksIn(settings).map(({ command }) => `\`${command}\``);
  const checks = commands.length > 0 ? `It then runs ${commands.join(", ")}. ` : "";
  return `${files} When you finish, the server runs \`${settings.test}\` on a clean copy of your files, without those that git ignores. Only that run counts. ${checks}Do not delete, skip or weaken a test or a check, and do not fit the source to the tests' own cases. If the tests contradict the task, stop as blocked and say how.`;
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
