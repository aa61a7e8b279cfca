import type { Snapshot } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { describeCost } from "@shonin/core/task/cost";
import { describeMerge } from "@shonin/core/task/landing";
import { describeWaiting } from "@shonin/core/task/narrate";
import { firstLine } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import { showsTestRuns } from "@shonin/core/verification/receipt";
import { quote, table } from "../terminal/layout.ts";
import { bold, cyan, dim, red, yellow } from "../terminal/style.ts";
import { baselineLines, findingLines, nameLines, runSummary } from "./evidence.ts";
import { previewLines } from "./preview.ts";
import { planLines, requestLines } from "./request.ts";
import { short, termsRows } from "./settings.ts";
import { ago } from "./time.ts";
import { stateLabel, unverified, verdictLines } from "./verdict.ts";

const mostFiles = 20;

/** Everything about a task, with what matters most at the end, where the eye is. */
export function taskLines(task: Task, width: number): string[] {
  const { id, prompt, plan, parked, approval, waiting } = task;
  const title = firstLine(prompt, Math.min(width, 100) - id.length - 1);
  const merge = describeMerge(task);
  const facts = [
    ...termsRows(task),
    ...(task.backlog ? [[dim("Backlog"), `${task.backlog.file}: ${firstLine(task.backlog.text, 60)}`]] : []),
    ...(task.after ? [[dim("Builds on"), `task ${task.after}`]] : []),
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
    task.notices.map((text) => `${yellow("!")} ${text}`),
    plan ? planLines(plan, width) : [],
    task.baseline && showsTestRuns(task) ? baselineLines(task.baseline, width) : [],
    testRunLines(task),
    previewLines(task, width),
    findingLines({ ...task, findings: unsaidFindings(task) }, width),
    waiting ? [describeWaiting(waiting)] : [],
    parked ? requestLines(task, width) : [],
    task.state === "done" ? resultLines(task) : [],
    merge ? [merge.sentence] : [],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines) => ["", ...lines])
    .slice(1);
}

export function resultLines(task: Task): string[] {
  return [...verdictLines(task), `Branch ${bold(task.branch ?? "")}`];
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

/** The request of a parked task has its findings, and a verdict has those that nobody accepted. */
function unsaidFindings({ state, parked, findings }: Task): Task["findings"] {
  if (parked?.reason === "evidence") return [];
  return state === "done" ? findings.filter(({ accepted }) => accepted) : findings;
}

/** A run that succeeded is left to the verdict, which a reply can have voided since. */
function testRunLines(task: Task): string[] {
  const failed = showsTestRuns(task) ? task.testRuns.filter((run) => run.outcome !== "passed") : [];
  const rows = failed.flatMap((run) => [
    `${dim(short(run.commit))}  ${runSummary(run)}`,
    ...nameLines(run.failedTests, "✗"),
  ]);
  return rows.length === 0 ? [] : [bold("Test runs that failed"), ...rows.map((row) => `  ${row}`)];
}
