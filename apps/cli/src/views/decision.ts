import type { Task } from "@shonin/core/api/task";
import { print, printJson } from "../terminal/output.ts";
import { sayNextSteps } from "./next.ts";

/** How a command that changed a task ends. */
export function printDecision(task: Task, sentence: string, { json }: { json?: boolean }): void {
  if (json) {
    printJson(task);
    return;
  }
  print(sentence);
  sayNextSteps(task);
}
