import { text } from "node:stream/consumers";
import { UsageError } from "../exit.ts";
import { table } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { judge } from "./judge.ts";

const LONGEST_LINE = 80;

export async function explain(argument: string, { json }: { json?: boolean }): Promise<void> {
  if (argument === "-" && process.stdin.isTTY) say("Type the command, then Ctrl-D on a line of its own.");
  const command = argument === "-" ? await text(process.stdin) : argument;
  if (command.trim() === "") throw new UsageError("The command is blank. Give one, in quotes.");
  const { reason, ancestry } = await judge(command, process.cwd());
  if (json) {
    const shown = ancestry.map(({ role, pid, name, commandLine }) => ({ role, pid, name, commandLine }));
    return printJson({ allowed: reason === null, reason, ancestry: shown });
  }
  const rows = ancestry.map(({ role, pid, name, commandLine }) => [
    role,
    `${pid ?? "-"}`,
    name,
    brief(commandLine),
  ]);
  print(
    reason === null
      ? "Allowed: the guard sees no kill of a process below, and no deny rule matches."
      : `Denied: ${reason}`,
    "",
    "Judged against these, nearest first. One with no pid is assumed.",
    ...table([["ROLE", "PID", "NAME", "COMMAND LINE"], ...rows], "  "),
  );
}

function brief(commandLine: string): string {
  const line = commandLine.replace(/\s+/g, " ");
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE - 1).toWellFormed()}…` : line;
}
