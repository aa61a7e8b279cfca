import { z } from "zod";
import { type Change, changeSchema, prunedFrameSchema, type Stamp, type TaskEvent } from "../api/events.ts";
import type { Task } from "../api/task.ts";
import { settingsSchema } from "../project/schema.ts";
import { defaultSettings } from "../project/settings.ts";
import { parseJson } from "../text/json.ts";
import { begin } from "./begin.ts";
import { evolve } from "./evolve.ts";
import { presentTask, type TaskRecord } from "./record.ts";

const lineSchema = z.looseObject({ type: z.string(), seq: z.int(), taskId: z.string(), at: z.string() });
const knownTypes = new Set<string>(changeSchema.options.map((option) => option.shape.type.value));

/** Rebuilds a task from an exported log. What a newer version added is skipped; a damaged log is an error. */
export function replayLog(text: string): { task: Task; events: TaskEvent[] } | { error: string } {
  let task: TaskRecord | null = null;
  const events: TaskEvent[] = [];

  for (const [index, line] of text
    .replace(/^\ufeff/, "")
    .split("\n")
    .entries()) {
    if (line.trim() === "") continue;
    const json = parseJson(line);
    if (prunedFrameSchema.safeParse(json).success) continue;
    const event = lineSchema.safeParse(json).data;
    if (!event)
      return { error: `line ${index + 1} is not an event; expected what \`shonin logs --json\` prints` };
    if (task && event.taskId !== task.id) return { error: `line ${index + 1} belongs to another task` };
    events.push(event as TaskEvent);
    if (!knownTypes.has(event.type)) continue;

    const change = readChange(event);
    if (!change) return { error: `line ${index + 1} is a damaged "${event.type}" event` };
    if (change.type === "created") task = begin(change);
    else if (task) task = evolve(task, change);
  }
  return task
    ? { task: presentTask(task), events }
    : { error: 'there is no "created" event; expected a whole log' };
}

function readChange(event: z.infer<typeof lineSchema>): (Change & Stamp) | null {
  // A verdict is judged by `evolve`, and settings differ between versions, so neither is held to the schema.
  const known = { ...event, verification: { kind: "unknown" }, settings: defaultSettings };
  const change = changeSchema.safeParse(known).data;
  if (!change) return null;
  const given = z.looseObject({}).safeParse(event.settings).data;
  if ("settings" in change && !(given && areReadable(given))) return null;
  const settings = change.type === "created" ? { ...defaultSettings, ...given } : given;
  const read: object = { ...event, ...change, verification: event.verification, settings };
  return read as Change & Stamp;
}

/** A newer version may have more settings, and more words for one, such as another agent's name. */
function areReadable(given: Record<string, unknown>): boolean {
  const { error } = settingsSchema.safeParse({ ...defaultSettings, ...given }, { reportInput: true });
  return (error?.issues ?? []).every(
    ({ code, input }) =>
      code === "unrecognized_keys" || (code !== "invalid_type" && typeof input === "string"),
  );
}
