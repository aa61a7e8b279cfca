import { prunedFrameSchema, type TaskEvent } from "../api/events.ts";
import type { Task } from "../api/task.ts";
import { parseJson } from "../text/json.ts";
import { begin } from "./begin.ts";
import { evolve } from "./evolve.ts";
import { envelopeSchema, readEvent } from "./read-event.ts";
import { presentTask, type TaskRecord } from "./record.ts";

/** Rebuilds a task from an exported log. What a newer version added is skipped; a damaged log is an error. */
export function replayLog(text: string): { task: Task; events: TaskEvent[] } | { error: string } {
  const lines = text.replace(/^\ufeff/, "").split("\n");
  const folded = foldLines(lines, (index) => `line ${index + 1}`);
  return "error" in folded ? folded : { task: presentTask(folded.task), events: folded.events };
}

/** Each line is an event's JSON. `nameLine` says where one is, for an error. */
export function foldLines(
  lines: string[],
  nameLine: (index: number) => string,
): { task: TaskRecord; events: TaskEvent[] } | { error: string } {
  let task: TaskRecord | null = null;
  const events: TaskEvent[] = [];

  for (const [index, line] of lines.entries()) {
    if (line.trim() === "") continue;
    const json = parseJson(line);
    if (prunedFrameSchema.safeParse(json).success) continue;
    const event = envelopeSchema.safeParse(json).data;
    if (!event)
      return { error: `${nameLine(index)} is not an event; expected what \`shonin logs --json\` prints` };
    if (task && event.taskId !== task.id) return { error: `${nameLine(index)} belongs to another task` };
    events.push(event as TaskEvent);

    const change = readEvent(event);
    if (change === "unknown") continue;
    if (change === "damaged") return { error: `${nameLine(index)} is a damaged "${event.type}" event` };
    if (change.type === "created") task = begin(change);
    else if (task) task = evolve(task, change);
  }
  return task ? { task, events } : { error: 'there is no "created" event; expected a whole log' };
}
