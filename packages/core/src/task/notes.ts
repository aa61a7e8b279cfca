import { briefOnLayout } from "../verification/layout.ts";
import type { Machine, Note, TaskRecord } from "./record.ts";

/** What a reply tells the agent: why the task had stopped, then the person's words. */
export function replyNotes(task: TaskRecord, text: string | null): Note[] {
  const { parked, preview } = task;
  const notes: Note[] = [];
  if (parked?.reason === "agent_error") notes.push({ kind: "stopped", text: parked.message, isNew: true });
  if (parked?.reason === "evidence") {
    const pictures = preview ? briefOnLayout(preview).pictures : [];
    notes.push({ kind: "findings", text: listFindings(task), pictures, isNew: true });
  }
  if (text !== null) notes.push({ kind: "reply", text, isNew: true });
  return notes;
}

export function layoutNotes({ preview }: TaskRecord): Note[] {
  return preview ? [{ kind: "layout", ...briefOnLayout(preview), isNew: true }] : [];
}

/** The agent has finished a turn, so its conversation holds everything that it was told. */
export function heard({ notes, lastFailure }: Machine): Partial<Machine> {
  return {
    notes: notes.map((note) => ({ ...note, isNew: false })),
    lastFailure: lastFailure && { ...lastFailure, isNew: false },
  };
}

/** A person has worked in the folder and replied with no words, so what they left is tested as it is. */
export function skipsAgent(task: TaskRecord): boolean {
  return task.machine.isTakenOver && !hasUnheardReply(task);
}

export function hasUnheardReply({ machine }: TaskRecord): boolean {
  return machine.notes.some(({ kind, isNew }) => kind === "reply" && isNew);
}

function listFindings({ findings }: TaskRecord): string {
  return findings
    .flatMap(({ kind, message, tests }) => [`${kind}: ${message}`, ...tests.map((name) => `  ${name}`)])
    .join("\n");
}
