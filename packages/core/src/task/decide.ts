import type { Change } from "../api/events.ts";
import { decideFollowOn } from "./chain.ts";
import { decideCheck } from "./checks.ts";
import type { Command } from "./commands.ts";
import { decideForPerson } from "./decide-person.ts";
import { decideClaim, decideForStep, decideMove } from "./decide-step.ts";
import type { TaskRecord } from "./record.ts";

/** The only way for a task to change: what a command makes happen. Throws a `Refusal` where it does not fit. */
export function decide(task: TaskRecord, command: Command): Change[] {
  if ("by" in command) return decideForPerson(task, command);
  if (command.type === "report_check") return decideCheck(task, command);
  if (command.type === "follow_on") return decideFollowOn(task, command);
  if (command.type === "move") return decideMove(task, command);
  return command.type === "claim" ? decideClaim(task, command) : decideForStep(task, command);
}
