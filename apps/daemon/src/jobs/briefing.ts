import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Briefing, markOf } from "@shonin/core/agent/prompts";
import type { AttachedFile } from "@shonin/core/api/collaboration";
import { formatSize } from "@shonin/core/project/units";
import type { Note } from "@shonin/core/task/record";
import { cutMiddle } from "@shonin/core/text/cut";
import { writeFileAtomic } from "@shonin/host/files/atomic";
import type { Agent, Turn } from "../agents/agent.ts";
import { readArtifact } from "../store/artifacts.ts";
import { readAttachment } from "../store/attachments.ts";
import type { JobContext } from "./job.ts";

/** What a turn is given, besides the task. `readable` is the folder of attachments, if there are any. */
export type Brief = Omit<Briefing, "canInvestigate"> & Pick<Turn, "pictures" | "readable">;

const handoverDiffBytes = 48 * 1024;
const excerptBytes = 8 * 1024;

export async function prepareBrief(
  context: JobContext,
  cli: Agent,
  conversation: Turn["conversation"],
): Promise<Brief> {
  const { task, mirror, workspace, runtime, persist } = context;
  const handover = conversation.isNew
    ? { diff: task.commit && (await mirror.diffText(task.base.commit, task.commit, handoverDiffBytes)) }
    : null;
  const notes = handover ? task.machine.notes : await untoldNotes(context, cli, conversation);

  // Beside the agent's folder, so that no snapshot takes them, and the agent can put no link in their way.
  const folder = join(dirname(workspace.agentFolder), "attachments");
  for (const file of task.attachments.filter((each) => !existsSync(pathOf(folder, each)))) {
    await mkdir(folder, { recursive: true });
    await writeFileAtomic(
      pathOf(folder, file),
      await persist(() => readAttachment(runtime.db, file.id)),
      0o644,
    );
  }

  const shots = notes.findLast((note) => note.isNew && note.pictures)?.pictures ?? [];
  // A picture that the model's API refuses would stop every try. The agent still has its path.
  const hasFailed = notes.some(({ kind, isNew }) => kind === "stopped" && isNew);
  const attached = hasFailed ? [] : notes.flatMap(({ files = [] }) => files.filter(isPicture));
  return {
    handover,
    notes: await Promise.all(notes.map((note) => withFiles(note, folder))),
    pictures: await Promise.all([
      ...attached.map((file) => readFile(pathOf(folder, file))),
      ...shots.map((id) => persist(() => readArtifact(runtime.db, task.id, id))),
    ]),
    readable: task.attachments.length > 0 ? [folder] : [],
  };
}

/** A crash can come between a message's arrival and the record of that, so the conversation itself is asked. */
async function untoldNotes(
  context: JobContext,
  cli: Agent,
  conversation: Turn["conversation"],
): Promise<Note[]> {
  const { task, env } = context;
  const fresh = task.machine.notes.filter(({ isNew }) => isNew);
  const said = fresh.filter(({ kind }) => kind === "said");
  if (said.length === 0) return fresh;
  const found = conversation.forkOf
    ? []
    : await cli.findInConversation?.(conversation.id, said.map(markOf), env);
  const told = said.filter((note) =>
    found ? found.includes(markOf(note)) : task.messages.find(({ id }) => id === note.seq)?.status === "read",
  );
  await context.report({ type: "mark_read", ids: told.map(({ seq = 0 }) => seq) });
  return fresh.filter((note) => !told.includes(note));
}

async function withFiles(note: Note, folder: string): Promise<Note> {
  const parts = (note.files ?? []).map(async (file) => {
    const path = pathOf(folder, file);
    const bytes = await readFile(path);
    const excerpt =
      isPicture(file) || bytes.includes(0) ? "" : `\n${cutMiddle(bytes.toString(), excerptBytes)}`;
    return `${file.name} (${formatSize(file.bytes)}) is at ${path}${excerpt}`;
  });
  const lead = "These are outside the repository, and are not to be committed unless the task says so.";
  return note.files ? { ...note, text: [lead, ...(await Promise.all(parts))].join("\n\n") } : note;
}

function pathOf(folder: string, { id, name }: AttachedFile): string {
  return join(folder, `${id}-${name.replace(/[^\w.-]+/g, "_").slice(-100)}`);
}

function isPicture({ type }: AttachedFile): boolean {
  return type.startsWith("image/");
}
