import type { Token } from "@shonin/core/api/tokens";
import { parseLifetime } from "@shonin/core/people/lifetime";
import { type Role, roles } from "@shonin/core/people/roles";
import { type Command, Option } from "commander";
import { connect } from "../daemon/connect.ts";
import { UsageError } from "../exit.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson, printRows, say } from "../terminal/output.ts";
import { ago } from "../views/time.ts";

type Options = { json?: boolean };
type CreateOptions = Options & { role: Role; email?: string; fullName?: string; expires?: string };

export const examples = [
  "shonin token create ci --role member --expires 30d",
  'shonin token create jane --role approver --email jane@example.com --full-name "Jane Doe"',
  "shonin token list",
  "shonin token revoke k3f9",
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
    .option("--email <address>", "For the author of their tasks' commits")
    .option("--full-name <name>", "The author's name")
    .option("--expires <duration>", "Such as 30d or 12h (default: never)")
    .option("--json", "Print the token as JSON")
    .action(create);
  command
    .command("revoke")
    .argument("<id>", "The token's id, or a unique prefix")
    .description("End a token, with its browser sessions and streams")
    .option("--json", "Print the token as JSON")
    .action(revoke);
}

async function list({ json }: Options): Promise<void> {
  const { items } = await (await connect()).client.listTokens();
  const when = (time: string): string => (process.stdout.isTTY ? ago(time) : time);
  const rows = items.map((token) => [
    token.id,
    token.name,
    token.role,
    describeLife(token),
    token.email ?? "",
    when(token.createdAt),
    token.lastUsedAt ? when(token.lastUsedAt) : "never",
  ]);
  if (json) printJson(items);
  else printRows(["ID", "NAME", "ROLE", "EXPIRY", "EMAIL", "MADE", "LAST USED"], rows);
}

async function create(name: string, options: CreateOptions): Promise<void> {
  refuseInsideStep("create a token");
  const { role, email, fullName, expires } = options;
  if (expires !== undefined && parseLifetime(expires) === null)
    throw new UsageError(`--expires must be a duration such as 30d or 12h; got "${expires}".`);
  const { client, url } = await connect();
  const issued = await client.createToken({ name, role, email, fullName, expiresIn: expires });
  if (options.json) return printJson(issued);
  print(issued.token);
  say(
    `Token ${issued.id} for ${name} (${role}) ${describeLife(issued)}. It is not shown again.`,
    `Its holder runs: shonin login ${issued.publicUrl ?? url}`,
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
