import type { Token } from "@shonin/core/api/tokens";
import { parseLifetime } from "@shonin/core/people/lifetime";
import { type Role, roles } from "@shonin/core/people/roles";
import { type Command, Option } from "commander";
import { connect } from "../daemon/connect.ts";
import { UsageError } from "../exit.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson, printRows, say } from "../terminal/output.ts";

type Options = { json?: boolean };

export const examples = [
  "shonin token create ci --role member --expires 30d",
  "shonin token list",
  "shonin token revoke k3f9a2m7xq",
];

export function define(command: Command): void {
  command
    .command("list", { isDefault: true })
    .description("List tokens, oldest first")
    .option("--json", "Print an array of tokens")
    .action(list);
  command
    .command("create <name>")
    .description("Make a token for a person, and print it once")
    .addOption(new Option("--role <role>", "What it may do").choices(roles).makeOptionMandatory())
    .option("--expires <duration>", "Such as 30d or 12h (default: never)")
    .option("--json", "Print the token as JSON")
    .action(create);
  command
    .command("revoke <id>")
    .description("End a token, with its browser sessions and streams")
    .option("--json", "Print the token as JSON")
    .action(revoke);
}

async function list({ json }: Options): Promise<void> {
  const { items } = await (await connect()).client.listTokens();
  const rows = items.map((token) => [token.id, token.name, token.role, describeLife(token)]);
  if (json) printJson(items);
  else printRows(["ID", "NAME", "ROLE", "EXPIRY"], rows);
}

async function create(name: string, options: Options & { role: Role; expires?: string }): Promise<void> {
  refuseInsideStep("create a token");
  const { role, expires } = options;
  if (expires !== undefined && parseLifetime(expires) === null)
    throw new UsageError(`--expires must be a duration such as 30d or 12h; got "${expires}".`);
  const { client, url } = await connect();
  const issued = await client.createToken({ name, role, expiresIn: expires });
  if (options.json) return printJson(issued);
  print(issued.token);
  say(
    `Token ${issued.id} for ${name} (${role}) ${describeLife(issued)}. It is not shown again.`,
    `Its holder runs: shonin login ${url}`,
  );
}

async function revoke(id: string, { json }: Options): Promise<void> {
  refuseInsideStep("revoke a token");
  const token = await (await connect()).client.revokeToken(id);
  if (json) printJson(token);
  else print(`Token ${token.id} of ${token.name} is revoked.`);
}

function describeLife({ state, expiresAt, revokedBy }: Token): string {
  if (state === "revoked") return `revoked by ${revokedBy}`;
  if (expiresAt === null) return "never expires";
  return `${state === "live" ? "expires" : "expired"} ${expiresAt.slice(0, 16).replace("T", " ")} UTC`;
}
