import type { AttachedFile, LineComment } from "../api/collaboration.ts";
import { briefOnLayout } from "../verification/layout.ts";
import type { Created } from "./begin.ts";
import { describeCall } from "./denials.ts";
import type { Machine, Note, TaskRecord } from "./record.ts";

export function openingNotes({ attachments, answerOf }: Created): Note[] {
  const text = answerOf && `Question:\n${answerOf.question}\n\nAnswer:\n${answerOf.answer}`;
  return [
    ...(text ? [{ kind: "answer", text, isNew: true } as const] : []),
    ...(attachments.length > 0 ? [attachedNote(attachments)] : []),
  ];
}

/** The worker writes its text, since only that knows where the files are. */
export function attachedNote(files: AttachedFile[]): Note {
  return { kind: "attached", text: "", files, isNew: true };
}

export function commentsNote(
  comments: LineComment[],
  latest: string | null,
  kind: "comments" | "review",
): Note {
  const parts = comments.map(({ commit, path, line, side, code, text }) => {
    const version =
      side === "old" ? ", before your change" : commit === latest ? "" : ", in an earlier attempt";
    return `${path}:${line}${version}\n> ${code}\n${text}`;
  });
  return { kind, text: parts.join("\n\n"), isNew: true };
}

/** What a reply tells the agent: why the task had stopped, then the person's words. */
export function replyNotes(task: TaskRecord, text: string | null): Note[] {
  const { parked, preview, recheck } = task;
  const notes: Note[] = [];
  const asked = parked?.reason === "question" || parked?.reason === "blocked" ? parked.message : task.answer;
  // The conversation holds that already. A fresh one would get the answer without its question.
  if (asked) notes.push({ kind: "asked", text: asked, isNew: false });
  if (parked?.reason === "agent_error") notes.push({ kind: "stopped", text: parked.message, isNew: true });
  if (parked?.reason === "evidence") {
    const pictures = preview ? briefOnLayout(preview).pictures : [];
    notes.push({ kind: "findings", text: listFindings(task), pictures, isNew: true });
  }
  if (recheck?.status === "broken")
    notes.push({ kind: "findings", text: `recheck, in a new folder: ${recheck.message}`, isNew: true });
  notes.push(...allowedNotes(task));
  if (text !== null) notes.push({ kind: "reply", text, isNew: true });
  return notes;
}

export function allowedNotes({ denials, settings }: TaskRecord): Note[] {
  const lines = denials
    .filter(({ grant }) => settings[grant.setting].includes(grant.entry))
    .map((denial) => `${denial.grant.entry}, which you tried as ${describeCall(denial)}`);
  return lines.length > 0 ? [{ kind: "allowed", text: lines.join("\n"), isNew: true }] : [];
}

export function layoutNotes({ preview }: TaskRecord): Note[] {
  return preview ? [{ kind: "layout", ...briefOnLayout(preview), isNew: true }] : [];
}

export function rebaseNote(target: string, conflicts: string | undefined): Note {
  const moved = `${target} has moved, so your work was rebased onto it, and your folder was made anew. Keep what others have changed.`;
  const text = conflicts
    ? `${moved} Resolve these conflicts, and leave no conflict marker. In your summary, say what you did with each side:\n${conflicts}`
    : moved;
  return { kind: "rebased", text, isNew: true };
}

export function takenInNote(commits: { author: string; subject: string }[]): Note {
  const lines = [
    "A person has changed the branch of your work, and your folder was made anew from it. Keep what they changed. Your next commit goes on top, so its message covers only what you do from here.",
    ...commits.map(({ author, subject }) => `- ${subject} (${author})`),
  ];
  return { kind: "taken_in", text: lines.join("\n"), isNew: true };
}

/** The agent has finished a turn, so its conversation holds everything that it was told. */
export function heard({ messages, machine }: TaskRecord): Pick<Machine, "notes" | "lastFailure"> {
  const { notes, lastFailure } = machine;
  const unread = new Set(messages.map(({ id, status }) => status === "queued" && id));
  return {
    notes: notes.map((note) => ({ ...note, isNew: unread.has(note.seq ?? 0) })),
    lastFailure: lastFailure && { ...lastFailure, isNew: false },
  };
}

/** A person has worked in the folder and replied with no words, so what they left is tested as it is. */
export function skipsAgent(task: TaskRecord): boolean {
  return task.machine.isTakenOver && !hasUnheardReply(task);
}

export function hasUnheardReply({ machine }: TaskRecord): boolean {
  return machine.notes.some(({ kind, isNew }) => (kind === "reply" || kind === "said") && isNew);
}

function listFindings({ findings }: TaskRecord): string {
  return findings
    .flatMap(({ kind, message, tests }) => [`${kind}: ${message}`, ...tests.map((name) => `  ${name}`)])
    .join("\n");
}
