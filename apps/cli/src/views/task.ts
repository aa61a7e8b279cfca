import type { Snapshot } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { describeCost } from "@shonin/core/task/cost";
import { describeEarlierDelivery, describeMerge } from "@shonin/core/task/landing";
import { firstLine } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { leftOutNotices } from "@shonin/core/verification/findings";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import { showsTestRuns } from "@shonin/core/verification/read";
import { summariseRun } from "@shonin/core/verification/verdict";
import { columns, quote, table } from "../terminal/layout.ts";
import { bold, cyan, dim, red, yellow } from "../terminal/style.ts";
import { denialLines } from "./denials.ts";
import { baselineLines, findingLines, nameLines } from "./evidence.ts";
import { previewLines } from "./preview.ts";
import { planLines, requestLines } from "./request.ts";
import { short, termsRows } from "./settings.ts";
import { ago } from "./time.ts";
import { stateLabel, unverified, verdictLines, waitingLines } from "./verdict.ts";
import { agentWords, commentLines, inputSections, latestRemarks, summaryLines } from "./words.ts";

const mostFiles = 20;

/** Everything about a task, with what matters most at the end, where the eye is. */
export function taskLines(task: Task, width: number): string[] {
  const { id, prompt, plan, approval } = task;
  const title = firstLine(prompt, Math.min(width, 100) - id.length - 1);
  const merge = describeMerge(task);
  const facts = [
    ...termsRows(task, task.kind),
    ...(task.backlog ? [[dim("Backlog"), `${task.backlog.file}: ${firstLine(task.prompt, 60)}`]] : []),
    ...(task.after ? [[dim("Builds on"), `task ${task.after}`]] : []),
    ...(task.answerOf ? [[dim("Starts from"), `the answer of task ${task.answerOf}`]] : []),
    ...(task.pullRequest ? [[dim("Pull request"), task.pullRequest.url]] : []),
    ...(approval ? [[dim("Approved"), `by ${approval.by}, ${ago(approval.at)}`]] : []),
    ...(task.commit && !task.branch
      ? [[dim("Snapshot"), `${short(task.commit)} ${unverified("label")}`]]
      : []),
  ];
  const sections = [
    [
      `${bold(title)} ${dim(id)}`,
      `${stateLabel(task)} ${dim(`· started ${ago(task.createdAt)} by ${task.createdBy}`)}`,
    ],
    title === prompt.trim() ? [] : [bold("Prompt"), ...quote(prompt, width)],
    table([...facts, [dim("Spent"), spent(task)]], "  "),
    [...task.notices, ...leftOutNotices(task)].map((text) => `${yellow("!")} ${text}`),
    plan ? planLines(plan, width) : [],
    approval?.note ? [bold(`Note from ${approval.by}`), ...quote(approval.note, width)] : [],
    ...inputSections(task, width),
    task.baseline && showsTestRuns(task) ? baselineLines(task.baseline, width) : [],
    testRunLines(task),
    failedCheckLines(task),
    previewLines(task, width),
    findingLines(unsaidFindings(task), `shonin diff ${id}`, width),
    ...endingSections(task, width),
    [merge?.sentence, describeEarlierDelivery(task)].filter((line) => typeof line === "string"),
    waitingLines(task),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines) => ["", ...lines])
    .slice(1);
}

export function resultLines(task: Task): string[] {
  const subject = task.commitMessage === null ? [] : [`Commit ${firstLine(task.commitMessage, 100)}`];
  const remarks = commentLines(latestRemarks(task), columns(process.stdout));
  return [...verdictLines(task), ...remarks, ...subject, `Branch ${bold(task.branch ?? "")}`];
}

export function spent(task: Task): string {
  return task.attempts === 0
    ? describeCost(task)
    : `${describeCost(task)} · ${plural(task.attempts, "attempt")}`;
}

export function fileLines({ files }: Snapshot): string[] {
  const rows = files
    .slice(0, mostFiles)
    .map(({ path, from, added, removed }) => [
      (from ? `${from} → ${path}` : path).replaceAll("\n", "\\n"),
      added === null ? dim("binary") : `${cyan(`+${added}`)} ${red(`-${removed}`)}`,
    ]);
  const more = files.length - rows.length;
  return [...table(rows, "  "), ...(more > 0 ? [dim(`  and ${more} more`)] : [])];
}

function endingSections(task: Task, width: number): string[][] {
  const { state, parked, answer } = task;
  if (state === "done") {
    const outcome =
      answer === null ? [...resultLines(task), ...summaryLines(task, width)] : agentWords(answer, width);
    return [[...outcome, ...denialLines(task)]];
  }
  // A summary belongs beside a verdict or findings, but a resolved conflict is always shown.
  const conflicts = parked?.reason === "evidence" ? [] : summaryLines({ ...task, summary: null }, width);
  return [conflicts.slice(1), parked ? requestLines(task, width) : denialLines(task).slice(1)];
}

/** The request of a parked task has its findings, and a verdict has those that nobody accepted. */
function unsaidFindings({ state, parked, findings }: Task): Task["findings"] {
  if (parked?.reason === "evidence") return [];
  return state === "done" ? findings.filter(({ accepted }) => accepted) : findings;
}

/** A run that succeeded is left to the verdict, which a reply can have voided since. */
function testRunLines(task: Task): string[] {
  const failed = task.testRuns.filter((run) => !hasNoNewFailure(run));
  const rows = failed.flatMap((run) => [
    `${dim(short(run.commit))}  ${summariseRun(run)}`,
    ...nameLines(run.failedTests, "✗"),
  ]);
  return rows.length === 0 ? [] : [bold("Test runs that failed"), ...rows.map((row) => `  ${row}`)];
}

function failedCheckLines({ checks }: Task): string[] {
  const failed = checks.filter(({ status }) => status === "failed");
  const rows = failed.map(({ commit, summary }) => `  ${dim(short(commit))}  ${summary}`);
  return rows.length === 0 ? [] : [bold("Checks that failed"), ...rows];
}
