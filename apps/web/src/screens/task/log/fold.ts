import type { PrunedFrame, TaskEvent } from "@shonin/core/api/events";
import type { Preview } from "@shonin/core/api/preview";
import type { Plan } from "@shonin/core/api/task";
import { type Entry, entryFor, type Row } from "./rows.ts";

export type Frame = TaskEvent | PrunedFrame;

export type Folded = {
  rows: Row[];
  plans: Plan[];
  looks: { preview: Preview; wasHandedBack: boolean }[];
  /** What each of the task's `testRuns` printed, in their order. */
  testOutputs: string[];
  /** What each run with the base's tests printed, in their order. */
  auditOutputs: string[];
  lastSeq: number;
};

export type Fold = { add(frame: Frame): void; read(): Folded };

const keptCharacters = 200_000;
const cutNote = "[The start is cut here; `shonin logs` has more.]\n";
const aboutTestRuns = /^(tests_finished|baseline_finished|audited|proof_finished|recheck_finished)$/;

/** Folds a task's events one at a time. A row that changes is replaced, so the others need not be drawn again. */
export function createFold(): Fold {
  const log: Folded = { rows: [], plans: [], looks: [], testOutputs: [], auditOutputs: [], lastSeq: 0 };
  const calls = new Map<string, number>();
  let command: { index: number; folder: string } | null = null;
  let printed: Record<string, string> = {};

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

  function track(event: TaskEvent): void {
    switch (event.type) {
      case "step_started":
        printed = {};
        break;
      case "plan_proposed":
        log.plans.push(event.plan);
        break;
      case "previewed":
        log.looks.push({ preview: event.preview, wasHandedBack: false });
        break;
      case "layout_handed_back": {
        const look = log.looks.at(-1);
        if (look) look.wasHandedBack = true;
        break;
      }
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
      case "command_started":
        command = { index: log.rows.length, folder: event.folder };
        print(`$ ${event.command}\n`);
        break;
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
        log.testOutputs.push(take("check") || (event.failure?.report ?? ""));
        break;
      case "audited":
        if (event.runs.some(({ purpose }) => purpose === "base_tests"))
          log.auditOutputs.push(take("scratch"));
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
    track(frame);
    const entry = entryFor(frame);
    const isTestRun =
      aboutTestRuns.test(frame.type) || (frame.type === "command_started" && frame.phase === "test");
    if (entry) push(entry, frame.at, isTestRun);
  }

  return { add, read: () => ({ ...log, rows: [...log.rows] }) };
}

/** Cuts at twice the limit, so that a flood of small pieces does not copy the text each time. */
function joined(text: string, more: string): string {
  const whole = text + more;
  return whole.length > 2 * keptCharacters ? cutNote + whole.slice(-keptCharacters) : whole;
}
