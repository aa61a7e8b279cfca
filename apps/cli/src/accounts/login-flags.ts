import { resolve } from "node:path";
import type { UpdateAccount } from "@shonin/core/api/accounts";
import type { Command } from "commander";
import { collect } from "../arguments.ts";
import { UsageError } from "../exit.ts";
import { readSecret } from "../terminal/secret.ts";

export type LoginFlags = { folder?: string; variable?: string[]; ask?: string[]; concurrency?: string };

export function addLoginFlags(command: Command): Command {
  return command
    .option("--folder <dir>", "The agent CLI's configuration folder")
    .option("--variable <name>", "A variable whose value is taken from this shell; can be repeated", collect)
    .option(
      "--ask <name>",
      "A variable whose value is typed unseen, or read from stdin; can be repeated",
      collect,
    )
    .option("--concurrency <count>", "Its agents at once (default: 2)");
}

export async function readLoginFlags(flags: LoginFlags): Promise<UpdateAccount> {
  const { folder, variable: names = [], ask = [], concurrency } = flags;
  // The message does not repeat the flag, which may hold the secret.
  if ([...names, ...ask].some((name) => !/^[A-Za-z_]\w*$/.test(name)))
    throw new UsageError(
      "--variable and --ask take only a name, which keeps a secret out of `ps` and the history.",
    );
  if (concurrency !== undefined && !/^[1-9]\d*$/.test(concurrency))
    throw new UsageError(`--concurrency must be a whole number, 1 or more; got "${concurrency}".`);
  if (folder === "" || folder?.startsWith("~"))
    throw new UsageError(`--folder must be a path, with any ~ left to the shell; got "${folder}".`);
  if (ask.length > 1 && !process.stdin.isTTY)
    throw new UsageError("Stdin holds the value of one --ask. Give the others with --variable.");

  const variables = names.map((name) => [name, fromShell(name)]);
  for (const name of ask) variables.push([name, await readSecret(`${name}:`)]);
  return {
    folder: folder && resolve(folder),
    variables: variables.length > 0 ? Object.fromEntries(variables) : undefined,
    concurrency: concurrency === undefined ? undefined : Number(concurrency),
  };
}

function fromShell(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new UsageError(`${name} is not set in this shell. Export it, or type it with --ask ${name}.`);
}
