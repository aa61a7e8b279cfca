import type { Client } from "@shonin/client/client";
import { accountAgents } from "@shonin/core/accounts/agents";
import { describeAccount } from "@shonin/core/accounts/wording";
import type { Account, CreateAccount } from "@shonin/core/api/accounts";
import { type Command, Option } from "commander";
import { addLoginFlags, type LoginFlags, readLoginFlags } from "../accounts/login-flags.ts";
import { offerProfiles } from "../accounts/offer.ts";
import { callerIs } from "../caller.ts";
import { connect } from "../daemon/connect.ts";
import { UsageError } from "../exit.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { accountLines, accountRow, profileLines, spendLines } from "../views/accounts.ts";

type Options = { json?: boolean };

const accountHelp = "Its label, its id, or a unique prefix of the id";

export const examples = [
  "shonin account add",
  "shonin account add work --folder ~/.claude-work",
  "shonin account add ci --variable ANTHROPIC_API_KEY --concurrency 4",
  "shonin account set ci --variable ANTHROPIC_BASE_URL --ask ANTHROPIC_AUTH_TOKEN --unset ANTHROPIC_API_KEY",
  "shonin project set --account work",
  "shonin account spend",
];

export function define(command: Command): void {
  command
    .command("list", { isDefault: true })
    .description("List accounts, with their limits as last seen")
    .option("--json", "Print an array of accounts")
    .action(list);
  addLoginFlags(command.command("add [label]"))
    .description("Add an account; with no arguments, offer the profiles that were found")
    .addOption(new Option("--agent <name>", "Whose login it is (default: claude)").choices(accountAgents))
    .option("--json", "Print the account as JSON")
    .action(add);
  addLoginFlags(command.command("set").argument("<account>", accountHelp))
    .description("Change an account")
    .option("--label <label>", "Its new label")
    .option("--unset <name...>", "Variables to remove")
    .option("--json", "Print the account as JSON")
    .action(set);
  command
    .command("remove")
    .argument("<account>", accountHelp)
    .description("Remove an account that nothing uses")
    .action(remove);
  command
    .command("spend")
    .description("Show what agents reported, by account and by project")
    .option("--json", "Print the sums as JSON")
    .action(spend);
}

async function list({ json }: Options): Promise<void> {
  const { client } = await connect();
  const { items } = await client.listAccounts();
  if (json) return printJson(items);
  if (items.length > 0) print(...items.flatMap(process.stdout.isTTY ? accountLines : accountRow));
  if (items.every(({ id }) => id === null))
    say("No named accounts yet, so tasks bill the daemon's own login.");
  const profiles = callerIs("admin") ? (await client.listProfiles()).items : [];
  if (profiles.length > 0) say("", ...profileLines(profiles));
}

async function add(
  label: string | undefined,
  { json, agent, ...flags }: Options & LoginFlags & Pick<CreateAccount, "agent">,
): Promise<void> {
  if (label === undefined) {
    if (json || agent || Object.keys(flags).length > 0)
      throw new UsageError(
        "The account needs a label, as in: shonin account add work --folder ~/.claude-work",
      );
    return offerProfiles(await clientToChange());
  }
  const login = await readLoginFlags(flags);
  const account = await (await clientToChange()).createAccount({ label, agent, ...login });
  printAccount(account, { json });
  if (!json) say(`Bill a project to it: shonin project set --account ${account.id}`);
}

async function set(
  name: string,
  { json, label, unset, ...flags }: Options & LoginFlags & { label?: string; unset?: string[] },
): Promise<void> {
  const change = { label, unset, ...(await readLoginFlags(flags)) };
  if (Object.values(change).every((value) => value === undefined))
    throw new UsageError("There is nothing to change. Give a flag, such as --concurrency 4.");
  printAccount(await (await clientToChange()).updateAccount(name, change), { json });
}

async function remove(name: string): Promise<void> {
  const account = await (await clientToChange()).removeAccount(name);
  say(`Removed account ${describeAccount(account)}. No folder was touched.`);
}

async function spend({ json }: Options): Promise<void> {
  const sums = await (await connect()).client.spend();
  if (json) printJson(sums);
  else if (sums.byAccount.length === 0) say("No agent has run yet.");
  else print(...spendLines(sums));
}

function printAccount(account: Account, { json }: Options): void {
  if (json) printJson(account);
  else print(...accountLines(account));
}

async function clientToChange(): Promise<Client> {
  refuseInsideStep("manage accounts");
  return (await connect()).client;
}
