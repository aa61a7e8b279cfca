import { listAttempts, whyNotRewind } from "@shonin/core/task/attempts";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { mayDecide } from "../caller.ts";
import { connect } from "../daemon/connect.ts";
import { printJson, printRows, say } from "../terminal/output.ts";
import { red } from "../terminal/style.ts";
import { type Step, saySteps } from "../views/next.ts";
import { short } from "../views/settings.ts";
import { ago } from "../views/time.ts";

export const examples = ["shonin attempts 3f9a", "shonin attempts 3f9a --json"];

export function define(command: Command): void {
  command.argument("<id>", idHelp).option("--json", "Print an array of snapshots").action(attempts);
}

async function attempts(id: string, { json }: { json?: boolean }): Promise<void> {
  const task = await (await connect()).client.getTask(id);
  const all = listAttempts(task);
  if (json) return printJson(all);
  if (all.length === 0) return say(`Task ${task.id} has no snapshot.`);
  printRows(
    ["COMMIT", "SNAPSHOT", "RESULT", "TAKEN", ""],
    all.map(({ commit, title, result, hasFailed, at, isCurrent }) => [
      short(commit),
      title,
      hasFailed ? red(result) : result,
      process.stdout.isTTY ? ago(at) : at,
      isCurrent ? "current" : "",
    ]),
  );
  const other = all.findLast(({ isCurrent }) => !isCurrent);
  if (!other) return saySteps([[`diff ${task.id}`, "Read the changes"]]);
  const name = short(other.commit);
  const steps: Step[] = [[`diff ${task.id} --from ${name}`, `Compare ${name} with the current one`]];
  if (mayDecide("rewind", task) && whyNotRewind(task, other.commit) === null)
    steps.push([`rewind ${task.id} ${name} "TEXT"`, "Go on from it"]);
  saySteps(steps);
}
