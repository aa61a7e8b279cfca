import type { CheckRun } from "@shonin/core/api/checks";
import type { PrunedFrame, TaskEvent } from "@shonin/core/api/events";
import type { AuditRun } from "@shonin/core/api/evidence";
import type { Preview } from "@shonin/core/api/preview";
import type { Plan } from "@shonin/core/api/task";
import { jobEndedBy, jobOf } from "@shonin/core/task/pending";
import type { SideJob } from "@shonin/core/task/states";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import { type Entry, entryFor, type Row } from "./rows.ts";

export type Frame = TaskEvent | PrunedFrame;

/** What one run of a side job printed. */
export type JobOutput = { key: number; job: SideJob; at: string; text: string; hasEnded: boolean };

export type Folded = {
  rows: Row[];
  plans: Plan[];
  /** The words of the latest reply. */
  lastReply: string | null;
  looks: { preview: Preview; wasHandedBack: boolean }[];
  /** What each of the task's `testRuns` printed, in their order. */
  testOutputs: string[];
  /** What each named check printed, by `checkKey`. */
  checkOutputs: Record<string, string>;
  /** What each of the task's `auditRuns` that `hasAuditOutput` printed, in their order. */
  auditOutputs: string[];
  /** Oldest first. None of it is in `rows`. */
  jobs: JobOutput[];
  lastSeq: number;
};

export type Fold = { add(frame: Frame): void; read(): Folded };

const keptCharacters = 200_000;
const cutNote = "[The start is cut here; `shonin logs` has more.]\n";
const aboutTestRuns = /^(tests_finished|baseline_finished|audited|proof_finished|recheck_finished)$/;

/** Folds a task's events one at a time. A row that changes is replaced, so the others need not be drawn again. */
export function createFold(): Fold {
  const log: Folded = {
    rows: [],
    plans: [],
    lastReply: null,
    looks: [],
    testOutputs: [],
    checkOutputs: {},
    auditOutputs: [],
    jobs: [],
    lastSeq: 0,
  };
  const calls = new Map<string, number>();
  let command: { index: number; folder: string } | null = null;
  let printed: Record<string, string> = {};
  /** Of the row that says "Thinking" until the thoughts themselves come, if they do. */
  let thinkingSeq = 0;
  let isPausing = false;
  /** What the commands on other commits printed in this step, up to each run of the tests. */
  let scratchRuns: string[] = [];
  let hasScratchRun = false;
  let isReviewing = false;

  function push(entry: Entry, at: string | null, isTestRun = false): void {
    log.rows.push({ ...entry, key: log.lastSeq, at, isTestRun });
  }

  function append(index: number | undefined, text: string, isError?: boolean): boolean {
    const row = index === undefined ? undefined : log.rows[index];
    if (index === undefined || row?.kind !== "fold") return false;
    log.rows[index] = { ...row, output: joined(row.output ?? "", text), isError };
    return true;
  }

  function print(text: string): void {
    if (command) printed[command.folder] = joined(printed[command.folder] ?? "", text);
  }

  function take(folder: string): string {
    const text = printed[folder] ?? "";
    printed[folder] = "";
    return text;
  }

  function endScratchRun(): void {
    if (hasScratchRun) scratchRuns.push(take("scratch"));
    hasScratchRun = false;
  }

  function printForJob(job: SideJob, event: TaskEvent): void {
    const index = log.jobs.findLastIndex((each) => each.job === job && !each.hasEnded);
    const output = log.jobs[index] ?? { key: event.seq, job, at: event.at, text: "", hasEnded: false };
    const text = joined(output.text, textOf(event, output.text === "" || output.text.endsWith("\n")));
    log.jobs[index < 0 ? log.jobs.length : index] = { ...output, text };
  }

  function endJobs(event: TaskEvent): void {
    const ended = jobEndedBy(event);
    // A request starts a new run, whatever became of the one before.
    const isOver = (job: SideJob): boolean => job === ended || event.type === `${job}_requested`;
    log.jobs = log.jobs.map((each) => (isOver(each.job) ? { ...each, hasEnded: true } : each));
  }

  function track(event: TaskEvent): void {
    switch (event.type) {
      case "step_started":
        [printed, scratchRuns, hasScratchRun] = [{}, [], false];
        isReviewing = event.step === "review";
        break;
      case "plan_proposed":
        log.plans.push(event.plan);
        break;
      case "replied":
        log.lastReply = event.text || log.lastReply;
        break;
      case "messages_read":
        log.rows = log.rows.map((row) =>
          row.kind === "message" && event.ids.includes(row.key) ? { ...row, isRead: true } : row,
        );
        break;
      case "previewed":
        log.looks.push({ preview: event.preview, wasHandedBack: false });
        break;
      case "layout_handed_back": {
        const look = log.looks.at(-1);
        if (look) look.wasHandedBack = true;
        break;
      }
      case "agent_thinking":
        if (log.rows.at(-1)?.key === thinkingSeq) log.rows.pop();
        break;
      case "agent_activity":
        if (event.activity === "thinking") thinkingSeq = event.seq;
        break;
      case "tool_call":
        calls.set(event.id, log.rows.length);
        break;
      case "tool_result":
        if (!append(calls.get(event.id), event.text, event.isError))
          push(
            { kind: "fold", label: "Result", summary: "", output: event.text, isError: event.isError },
            event.at,
          );
        calls.delete(event.id);
        break;
      case "command_started": {
        endScratchRun();
        hasScratchRun = event.folder === "scratch" && event.phase === "test";
        // A named check's output is kept apart from that of the tests in the same folder.
        const folder = event.phase === "check" ? `${event.folder} ${event.command}` : event.folder;
        command = { index: log.rows.length, folder };
        print(`$ ${event.command}\n`);
        break;
      }
      case "command_output":
        if (!append(command?.index, event.text)) {
          command = { index: log.rows.length, folder: "unknown" };
          push(
            { kind: "fold", label: `Server ${event.phase}`, summary: "", output: event.text },
            event.at,
            event.phase === "test",
          );
        }
        print(event.text);
        break;
      case "tests_finished":
        log.testOutputs.push(
          take("check") || (hasNoNewFailure(event.run) ? "" : (event.failure?.report ?? "")),
        );
        for (const check of event.checks ?? [])
          log.checkOutputs[checkKey(check)] = printed[`check ${check.command}`] ?? "";
        break;
      case "audited":
        endScratchRun();
        for (const _run of event.runs.filter(hasAuditOutput))
          log.auditOutputs.push(scratchRuns.shift() ?? take("scratch"));
        break;
    }
  }

  function add(frame: Frame): void {
    const seq = frame.type === "pruned" ? frame.to : frame.seq;
    if (!(seq > log.lastSeq)) return;
    log.lastSeq = seq;
    if (frame.type === "pruned") {
      command = null;
      push({ kind: "note", text: `Events ${frame.from} to ${frame.to} were pruned.` }, null);
      return;
    }
    const job = jobOf(frame);
    if (job) {
      printForJob(job, frame);
      return;
    }
    endJobs(frame);
    track(frame);
    if (frame.type === "pause_requested" || frame.type === "parked") isPausing = frame.type !== "parked";
    // A pause releases its step as a shutdown does, but that step will not run again by itself.
    if (isPausing && frame.type === "step_released") return;
    const entry = entryFor(frame);
    const isTestRun =
      aboutTestRuns.test(frame.type) || (frame.type === "command_started" && frame.phase === "test");
    if (entry)
      push(
        entry.kind === "said" && isReviewing ? { ...entry, isReviewer: true } : entry,
        frame.at,
        isTestRun,
      );
  }

  return { add, read: () => ({ ...log, rows: [...log.rows], jobs: [...log.jobs] }) };
}

/** The held-out check prints nothing, and the proof and a recheck are jobs of their own. */
export function hasAuditOutput({ purpose }: AuditRun): boolean {
  return purpose === "base_tests" || purpose === "without_suspects";
}

export function checkKey({ commit, name }: CheckRun): string {
  return `${commit} ${name}`;
}

function textOf(event: TaskEvent, isAtLineStart: boolean): string {
  const line = (text: string): string => `${isAtLineStart ? "" : "\n"}${text}\n`;
  if (event.type === "command_started") return line(`$ ${event.command}`);
  if (event.type === "notice") return line(`! ${event.text}`);
  return event.type === "command_output" ? event.text : "";
}

/** Cuts at twice the limit, so that a flood of small pieces does not copy the text each time. */
function joined(text: string, more: string): string {
  const whole = text + more;
  return whole.length > 2 * keptCharacters ? cutNote + whole.slice(-keptCharacters) : whole;
}
