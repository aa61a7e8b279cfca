import { type Command, Option } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { lastSeen, markSeen, resolveSnapshot } from "../snapshots.ts";
import { print, printBody, printJson, say } from "../terminal/output.ts";
import { dim } from "../terminal/style.ts";
import { patchLines, readPatch } from "../views/patch.ts";
import { short } from "../views/settings.ts";

type Options = { commit?: string; from?: string; new?: boolean; json?: boolean };

export const examples = [
  "shonin diff 3f9a",
  "shonin diff 3f9a --new",
  "shonin diff 3f9a --from 1 --commit 3",
  "shonin diff 3f9a --commit 81c0e2d | git apply",
];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .option("--commit <snapshot>", "A commit or an attempt's number (default: the latest)")
    .option("--from <snapshot>", "Compare with this commit or attempt (default: the base)")
    .addOption(new Option("--new", "Only what is new since your last `shonin diff`").conflicts("from"))
    .option("--json", "Print the commit, its files and the patch as JSON")
    .action(diff);
}

async function diff(id: string, options: Options): Promise<void> {
  const { client } = await connect();
  const task = await client.getTask(id);
  if (task.kind === "question")
    throw new Error(
      `Task ${task.id} is a question, and changes nothing. \`shonin show ${task.id}\` has its answer.`,
    );
  const commit = options.commit ? resolveSnapshot(task, options.commit) : (task.commit ?? undefined);
  const seen = options.new ? await lastSeen(task) : undefined;
  const from = options.from === undefined ? seen : resolveSnapshot(task, options.from);
  const response = await client.diff(task.id, commit, from);
  if (options.new)
    say(
      dim(
        seen
          ? `Since ${short(seen)}, where you last looked.`
          : "You have not looked yet, so all of it is new.",
      ),
    );
  // Before the patch, since a pager that is closed early ends this process.
  if (commit && !options.json) await markSeen(task, commit);
  if (options.json)
    return printJson({ ...(await client.snapshot(task.id, commit, from)), patch: await response.text() });
  if (!process.stdout.isTTY) return printBody(response);
  const lines = patchLines(await readPatch(response));
  if (lines.length > 0) print(lines.join("\n"));
  else say(from ? `Nothing has changed since ${short(from)}.` : "The task has no changes.");
}
