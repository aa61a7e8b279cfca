import { type Command, Option } from "commander";
import { explain } from "../guard/explain.ts";
import { install, uninstall } from "../guard/install.ts";

export const examples = ["shonin guard install", "shonin guard explain 'pkill -f vite'"];

const aboutHook = `
With no command it is a PreToolUse hook: it reads the call as JSON on stdin, and
exits 0 to allow it, or 2 with the reason on stderr to deny it.`;

/** The hook itself never comes here: main.ts answers it first. */
export function define(command: Command): void {
  command.addHelpText("after", aboutHook);
  withScope(command.command("install").description("Add the hook to Claude Code's settings")).action(install);
  withScope(command.command("uninstall").description("Take the hook out again")).action(uninstall);
  command
    .command("explain")
    .description("Say whether a command would be denied, without running it")
    .argument("<command>", "A shell command in quotes, or - to read it from stdin")
    .option("--json", "Print the decision and the ancestry as JSON")
    .action(explain);
}

function withScope(command: Command): Command {
  return command
    .addOption(new Option("--user", "Your own settings, for every project").conflicts("repo"))
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--json", "Print the result as JSON");
}
