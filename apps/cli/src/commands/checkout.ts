import { resolve } from "node:path";
import { leftOutNotices } from "@shonin/core/verification/findings";
import { describeVerification } from "@shonin/core/verification/wording";
import type { Command } from "commander";
import { idHelp } from "../arguments.ts";
import { connect } from "../daemon/connect.ts";
import { messageOf } from "../exit.ts";
import { git, tryGit } from "../repository/git.ts";
import { hasCommit } from "../repository/remotes.ts";
import { repositoryRoot } from "../repository/root.ts";
import { fetchSnapshot } from "../repository/snapshot.ts";
import { print, printJson, warn } from "../terminal/output.ts";
import { bold } from "../terminal/style.ts";
import { short } from "../views/settings.ts";
import { unverified, verdictLines } from "../views/verdict.ts";

type Options = { commit?: string; branch?: string; dir?: string; repo?: string; json?: boolean };

export const examples = ["shonin checkout 3f9a", "shonin checkout 3f9a --commit 81c0e2d --dir ../try-it"];

export function define(command: Command): void {
  command
    .argument("<id>", idHelp)
    .option("--commit <sha>", "One of the task's snapshots (default: the latest)")
    .option("-b, --branch <name>", "The local branch to make")
    .option("--dir <path>", "Make a worktree there, and leave your checkout as it is")
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--json", "Print the branch, the commit and its verdict as JSON")
    .action(checkout);
}

async function checkout(id: string, options: Options): Promise<void> {
  const root = await repositoryRoot(options.repo);
  const { client } = await connect();
  const task = await client.getTask(id);
  const { commit } = await client.snapshot(task.id, options.commit);
  const isDelivered = task.state === "done" && commit === task.commit;
  const verification = isDelivered ? task.verification : null;
  const { label } = describeVerification(null);
  const branch =
    options.branch ?? (isDelivered ? task.branch : null) ?? `shonin/${task.id}-${label}-${short(commit)}`;
  const dir = options.dir === undefined ? null : resolve(options.dir);

  if (!(await hasCommit(root, commit))) await fetchSnapshot(client, task, commit, root);
  await switchTo(root, { branch, commit, dir });

  const findings = commit === task.commit ? task.findings : [];
  for (const notice of leftOutNotices(task)) warn(notice);
  if (options.json) return printJson({ branch, commit, dir: dir ?? root, verification, findings });
  const where = `${bold(branch)} at ${short(commit)}${verification?.kind === "server" ? "" : ` (${verification?.kind === "no_new_failures" ? describeVerification(verification).label : label})`}`;
  print(
    dir ? `Made a worktree in ${dir}, on ${where}.` : `Switched to ${where}.`,
    ...(isDelivered ? verdictLines(task) : [unverified("sentence")]),
  );
}

async function switchTo(
  root: string,
  target: { branch: string; commit: string; dir: string | null },
): Promise<void> {
  const { branch, commit, dir } = target;
  await git(root, ["check-ref-format", "--branch", branch]);
  const tip = await tryGit(root, ["rev-parse", "--verify", "--quiet", `refs/heads/${branch}`]);
  if (tip !== null && tip !== commit) {
    throw new Error(
      `The branch ${branch} is at ${short(tip)}, not at ${short(commit)}, and is left as it is. Name another with --branch.`,
    );
  }
  if (dir !== null) {
    await git(root, ["worktree", "add", "--quiet", ...(tip ? [dir, branch] : ["-b", branch, dir, commit])]);
    return;
  }
  // By default git overwrites an ignored file, such as .env, without a word.
  const flags = ["--quiet", "--no-overwrite-ignore"];
  await git(root, ["switch", ...flags, ...(tip ? [branch] : ["--create", branch, commit])]).catch(
    (error: unknown) => {
      throw new Error(`${messageOf(error)}\nWith --dir, the work goes into a folder of its own.`);
    },
  );
}
