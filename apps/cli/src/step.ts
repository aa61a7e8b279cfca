import { UsageError } from "./exit.ts";

/** Whether something that a task started is running this command. */
export function isInsideStep(): boolean {
  return Boolean(process.env.SHONIN_TASK);
}

/** For what only a person may do. `action` completes "A task cannot …". */
export function refuseInsideStep(action: string): void {
  if (!isInsideStep()) return;
  throw new UsageError(
    `A task cannot ${action}, and this command is running inside task ${process.env.SHONIN_TASK}. A person does that, from their own terminal.`,
  );
}
