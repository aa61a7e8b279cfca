import type { Change } from "../api/events.ts";
import { decideFollowOn } from "./chain.ts";
import type { Command } from "./commands.ts";
import { decideClaim, decideDelay, decideMove, decideReport } from "./decide-job.ts";
import { decideForPerson } from "./decide-person.ts";
import type { TaskRecord } from "./record.ts";

/** The only way for a task to change: what a command makes happen. Throws a `Refusal` where it does not fit. */
export function decide(task: TaskRecord, command: Command): Change[] {
  if ("by" in command) return decideForPerson(task, command);
  if (command.type === "follow_on") return decideFollowOn(task, command);
  if (command.type === "move") return decideMove(task, command);
  if (command.type === "explain_delay") return decideDelay(task, command);
  return command.type === "claim" ? decideClaim(task, command) : decideReport(task, command);
}
