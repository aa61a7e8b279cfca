import type { Client } from "@shonin/client/client";
import type { Task } from "@shonin/core/api/task";
import { whyNotDecide } from "@shonin/core/people/decisions";
import { deliveryOf } from "@shonin/core/task/landing";
import { firstLine } from "@shonin/core/text/clean";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect, type Daemon } from "../daemon/connect.ts";
import { catchInterrupts } from "../exit.ts";
import { askPerson } from "../follow/decide.ts";
import { follow } from "../follow/follow.ts";
import { checkRiders, chooseBase, findSignedBase } from "../github/base.ts";
import { createPullRequest, findPullRequest, updateReceipt } from "../github/pull-request.ts";
import { pushCommit } from "../github/push.ts";
import { chooseRemotes } from "../github/remotes.ts";
import { refuseUnpushed } from "../landing/checkout.ts";
import { signedCommit, signsCommits } from "../landing/sign.ts";
import { hasCommit } from "../repository/remotes.ts";
import { repositoryRoot } from "../repository/root.ts";
import { fetchSnapshot } from "../repository/snapshot.ts";
import { refuseInsideStep } from "../step.ts";
import { canAsk } from "../terminal/ask.ts";
import { print, printJson, say, warn } from "../terminal/output.ts";
import { short } from "../views/settings.ts";
import { verdictLines } from "../views/verdict.ts";

type Options = {
  draft?: boolean;
  base?: string;
  remote?: string;
  baseRemote?: string;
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
    .option("--remote <name>", "Where to push (default: origin)")
    .option("--base-remote <name>", "Where to open it (default: there too, or upstream if that is a fork)")
    .option("--allow-unpushed", "Also publish commits under the task's that the base lacks")
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--json", "Print the URL, the branches and the commit as JSON")
    .action(pr);
}

async function pr(id: string, options: Options): Promise<void> {
  refuseInsideStep("open a pull request");
  const root = await repositoryRoot(options.repo);
  const daemon = await connect();
  const { client } = daemon;
  const task = await takeInCommits(daemon, await client.getTask(id), root);
  const { branch, commit: tested } = deliveredBy(task);
  if (task.merge?.status === "merged") warn(`Task ${task.id} is merged into ${task.merge.target} already.`);
  // These two come first, so that nothing is pushed where gh cannot work.
  const remotes = await chooseRemotes(root, options);
  const existing = await findPullRequest(remotes, branch);
  if (!(await hasCommit(root, tested))) await fetchSnapshot(client, task, tested, root);

  const base = await chooseBase(client, remotes, task, existing?.baseRefName ?? options.base);
  if (options.base !== undefined && options.base !== base.name) {
    warn(`The pull request is open against ${base.name} already, so --base is not used.`);
  }
  const onto = await findSignedBase(client, remotes, task, base);
  await checkRiders(
    remotes,
    { ...task, base: { ...task.base, commit: onto ?? task.base.commit } },
    base,
    options.allowUnpushed === true,
  );

  const commit = (await signsCommits(root)) ? await signedCommit(client, task, { root, onto }) : tested;
  const receipt = await client.receiptMarkdown(task.id);
  await pushCommit(client, remotes.head, { id: task.id, branch, commit, tested });
  if (existing) await updateReceipt(root, existing, receipt);
  const title = firstLine(task.commitMessage ?? task.prompt, 120);
  const url =
    existing?.url ??
    (await createPullRequest(remotes, { branch, base: base.name, title, receipt, isDraft: options.draft }));
  if (await mayDecide(client, task)) await client.recordPullRequest(task.id, { url, branch, commit });

  if (options.json) {
    const { verification } = task;
    return printJson({ url, isNew: !existing, base: base.name, branch, commit, tested, verification });
  }
  const outcome = existing ? "The open pull request has" : "Opened a pull request for";
  const target = remotes.forkOwner === null ? base.name : `${base.name} of ${remotes.base.name}`;
  say(`${outcome} ${short(commit)}, from ${branch} into ${target}.`, ...verdictLines(task));
  print(url);
}

/** Gives the task once whatever was committed to its branch has been tested. */
async function takeInCommits(daemon: Daemon, found: Task, root: string): Promise<Task> {
  const { client } = daemon;
  if (deliveryOf(found) === null || !(await mayDecide(client, found))) return found;
  await refuseUnpushed(daemon, found, root);
  const task = await client.takeIn(found.id);
  if (task.state === "done") return task;
  say(`${found.branch ?? "The branch"} has new commits, which are tested first.`);
  const signal = catchInterrupts();
  const decide = async (waiting: Task): Promise<boolean> =>
    canAsk() && askPerson(client, waiting, { signal, leave: "detach" });
  return follow(client, task, { signal, interruptHint: "Ctrl-C detaches", decide });
}

/** Whoever can read a task can push it with their own login, though they may not change it. */
async function mayDecide(client: Client, task: Task): Promise<boolean> {
  const person = await client.whoAmI();
  return person !== null && whyNotDecide(person, "take_in", task, {}) === null;
}

function deliveredBy({ id, kind, state, branch, commit, pullRequest }: Task): {
  branch: string;
  commit: string;
} {
  if (kind === "question") throw new Error(`Task ${id} is a question, so it has no commit or branch.`);
  if (state === "done" && branch !== null && commit !== null)
    return { branch: pullRequest?.branch ?? branch, commit };
  throw new Error(`A pull request needs a done task, and ${id} is ${state}. See \`shonin show ${id}\`.`);
}
