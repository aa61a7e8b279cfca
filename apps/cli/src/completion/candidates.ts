import { taskStates } from "@shonin/core/task/states";
import type { Command } from "commander";
import {
  accountCandidates,
  projectCandidates,
  snapshotCandidates,
  taskCandidates,
  tokenCandidates,
  webhookCandidates,
} from "./live.ts";
import type { Position } from "./position.ts";

export type Candidate = { value: string; description?: string };

/** Paths are left to the shell, which knows how to quote them. */
type Found = Candidate[] | "files" | "folders";

export async function candidatesFor(position: Position): Promise<Found> {
  const { command } = position;
  if (position.at === "flag") return flags(command);
  if (position.at === "value") {
    const { option } = position;
    const placeholder = /<([\w-]+)/.exec(option.flags)?.[1] ?? "";
    const kind = ["project", "account"].includes(option.name()) ? option.name() : placeholder;
    return option.argChoices?.map(plain) ?? named(kind, position);
  }
  const { argument, takesCommand } = position;
  if (takesCommand && command.commands.length > 0) return subcommands(command);
  if (!argument) return [];
  // Under `token` or `webhook`, an id is not a task's.
  if (argument.name() === "id" && command.parent?.parent)
    return command.parent.name() === "token" ? tokenCandidates() : webhookCandidates();
  return argument.argChoices?.map(plain) ?? named(argument.name(), position);
}

/** What a value is, by the name that the help gives it. */
async function named(placeholder: string, { typed, id }: Position): Promise<Found> {
  switch (placeholder) {
    case "file":
    case "files":
    case "path":
      return "files";
    case "dir":
    case "folder":
      return "folders";
    case "id":
    case "task":
      return taskCandidates();
    case "snapshot":
      return id === undefined ? [] : snapshotCandidates(id);
    case "project":
      return projectCandidates(typed);
    case "account":
      return accountCandidates(typed);
    case "states":
      return taskStates.map((state) => plain(typed.replace(/[^,]*$/, state)));
    default:
      return [];
  }
}

function flags(command: Command): Candidate[] {
  const options = command.createHelp().visibleOptions(command);
  return options.map(({ long, short = "", description }) => ({ value: long ?? short, description }));
}

function subcommands(command: Command): Candidate[] {
  const visible = command.createHelp().visibleCommands(command);
  return visible.map((each) => ({ value: each.name(), description: each.summary() || each.description() }));
}

function plain(value: string): Candidate {
  return { value };
}
