import type { Client } from "@shonin/client/client";
import type { CreateTask } from "@shonin/core/api/requests";
import type { Task } from "@shonin/core/api/task";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { toolchainVariables } from "@shonin/core/run/environment";
import { withGrants } from "@shonin/core/task/denials";
import { describeWaiting } from "@shonin/core/task/narrate";
import { firstLine } from "@shonin/core/text/clean";
import type { Command } from "commander";
import { projectHelp } from "../arguments.ts";
import { attend } from "../follow/attend.ts";
import { gitAuthor } from "../repository/author.ts";
import type { Located, Whereabouts } from "../repository/locate.ts";
import {
  addGrantFlags,
  addSettingsFlags,
  type GrantFlags,
  readGrantFlags,
  type SettingsFlags,
} from "../settings-flags.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { bold, dim } from "../terminal/style.ts";
import { sayNextSteps } from "../views/next.ts";

export type StartFlags = SettingsFlags &
  GrantFlags &
  Whereabouts & { base?: string; after?: string; detach?: boolean; json?: boolean };

type Terms = Pick<CreateTask, "base" | "after" | "author" | "settings" | "toolchain">;

/** The flags that `run` and `ask` share. */
export function addStartFlags(command: Command): void {
  command
    .option("-p, --project <name>", `${projectHelp} (default: that of the repository)`)
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--base <ref>", "The branch, tag or commit to start from (default: HEAD)")
    .option("-d, --detach", "Print the task's id and return at once");
  addGrantFlags(addSettingsFlags(command));
}

export async function termsFor(
  { daemon, project, root }: Located,
  flags: StartFlags,
  settings: SettingsPatch | undefined,
): Promise<Terms> {
  const toolchain = daemon.isLocal ? toolchainVariables(process.env) : undefined;
  const terms = { base: flags.base, after: flags.after, author: await gitAuthor(root), settings, toolchain };
  const grants = readGrantFlags(flags);
  if (grants.length === 0) return terms;
  const inForce = await daemon.client.dryRun({ ...terms, project: project.id });
  return { ...terms, settings: withGrants(inForce.settings, grants, settings) };
}

export async function attendOne(client: Client, task: Task, flags: StartFlags): Promise<void> {
  if (!flags.detach) {
    say(`Task ${bold(task.id)}${task.backlog ? ` ${dim(firstLine(task.prompt, 60))}` : ""}`);
    if (task.waiting) say(describeWaiting(task.waiting));
    await attend(client, task, flags);
    return;
  }
  if (flags.json) printJson(task);
  else print(task.id);
  sayNextSteps(task);
}
