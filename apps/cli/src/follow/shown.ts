import type { TaskEvent } from "@shonin/core/api/events";

const shown = new Set<string>();

/** After an answer, the progress replays what came while the question was open. Some of it was shown then. */
export function markShown(event: TaskEvent): void {
  shown.add(keyOf(event));
}

export function wasShown(event: TaskEvent): boolean {
  return shown.has(keyOf(event));
}

function keyOf({ taskId, seq }: TaskEvent): string {
  return `${taskId}:${seq}`;
}
