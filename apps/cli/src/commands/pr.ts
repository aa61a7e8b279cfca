import type { Task } from "@shonin/core/api/task";
import { firstLine } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { chooseBase, findRiders } from "../github/base.ts";
import { createPullRequest, findPullRequest, updateReceipt } from "../github/pull-request.ts";
import { chooseRemote, pushCommit } from "../github/push.ts";
import { hasCommit } from "../repository/remotes.ts";
import { repositoryRoot } from "../repository/root.ts";
import { fetchSnapshot } from "../repository/snapshot.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson, say, warn } from "../terminal/output.ts";
import { short } from "../views/settings.ts";
import { verdictLines } from "../views/verdict.ts";

type Options = {
  draft?: boolean;
  base?: string;
  remote?: string;
  allowUnpushed?: boolean;
  repo?: string;
  json?: boolean;
};

export const examples = ["shonin pr 3f9a", "shonin pr 3f9a --draft --base release"];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .option("--draft", "Open it as a draft")
    .option("--base <branch>", "The branch to merge into (default: the one that the task builds on)")
    .option("--remote <name>", "Where to push, and open it (default: origin)")
    .option("--allow-unpushed", "Also publish commits under the task's that the base lacks")
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--json", "Print the URL, the branches and the commit as JSON")
    .action(pr);
}

async function pr(id: string, options: Options): Promise<void> {
  refuseInsideStep("open a pull request");
  const root = await repositoryRoot(options.repo);
  const { client } = await connect();
  const task = await client.getTask(id);
  const { branch, commit } = deliveredBy(task);
  if (task.merge?.status === "merged") warn(`Task ${task.id} is merged into ${task.merge.target} already.`);
  const receipt = await client.receiptMarkdown(task.id);
  const remote = await chooseRemote(root, options.remote);
  // Asked first, so that nothing is pushed where gh cannot work.
  const existing = await findPullRequest(remote, branch);
  if (!(await hasCommit(root, commit))) await fetchSnapshot(client, task, commit, root);

  const base = await chooseBase(client, remote, task, existing?.baseRefName ?? options.base);
  if (options.base !== undefined && options.base !== base.name) {
    warn(`The pull request is open against ${base.name} already, so --base is not used.`);
  }
  const riders = await findRiders(remote, task, base);
  if (riders.length > 0) {
    const found = `Task ${task.id} builds on ${plural(riders.length, "commit")} that ${remote.name}/${base.name} lacks:\n${riders.slice(0, 10).join("\n")}`;
    if (!options.allowUnpushed) {
      throw new Error(`${found}\nPush ${base.name} first, or take them along with --allow-unpushed.`);
    }
    say(found);
  }

  await pushCommit(client, remote, { id: task.id, branch, commit });
  if (existing) await updateReceipt(remote, existing, receipt);
  const title = firstLine(task.prompt, 120);
  const url =
    existing?.url ??
    (await createPullRequest(remote, { branch, base: base.name, title, receipt, isDraft: options.draft }));

  if (options.json) {
    const { verification } = task;
    return printJson({ url, isNew: !existing, base: base.name, branch, commit, verification });
  }
  const outcome = existing ? "The open pull request has" : "Opened a pull request for";
  say(`${outcome} ${short(commit)}, from ${branch} into ${base.name}.`, ...verdictLines(task));
  print(url);
}

function deliveredBy({ id, state, branch, commit }: Task): { branch: string; commit: string } {
  if (state === "done" && branch !== null && commit !== null) return { branch, commit };
  throw new Error(`A pull request needs a done task, and ${id} is ${state}. See \`shonin show ${id}\`.`);
}
