import type { Argument, Command, Option } from "commander";

/** Where the cursor is. `typed` is the part of its word that a candidate replaces, and `id` the first argument. */
export type Position = { command: Command; typed: string; id?: string } & (
  | { at: "flag" }
  | { at: "value"; option: Option }
  | { at: "argument"; argument: Argument | undefined; takesCommand: boolean }
);

/** Commander's own parser cannot be asked: it rejects a half-written line, and runs a whole one. */
export function findPosition(program: Command, before: string[], typed: string): Position {
  let command = program;
  let option: Option | undefined;
  const given: string[] = [];
  let takesFlags = true;

  for (const word of before) {
    if (option) option = undefined;
    else if (takesFlags && word === "--") takesFlags = false;
    else if (takesFlags && /^-./.test(word)) option = optionWithValue(command, word);
    else {
      const subcommand = given.length === 0 && command.commands.find((each) => each.name() === word);
      if (subcommand) command = subcommand;
      else given.push(word);
    }
  }

  const [id] = given;
  if (option) return { at: "value", command, option, typed, id };
  if (takesFlags && typed.startsWith("-")) {
    const [, flag = "", value = ""] = /^(--[^=]+)=(.*)$/.exec(typed) ?? [];
    option = optionWithValue(command, flag);
    return option ? { at: "value", command, option, typed: value, id } : { at: "flag", command, typed };
  }
  const all = command.registeredArguments;
  const argument = all[given.length] ?? all.find(({ variadic }) => variadic);
  return { at: "argument", command, argument, takesCommand: given.length === 0, typed, id };
}

function optionWithValue(command: Command, flag: string): Option | undefined {
  return command.options.find(({ long, short, required }) => required && (long === flag || short === flag));
}
