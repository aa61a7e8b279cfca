import { text } from "node:stream/consumers";
import type { Client } from "@shonin/client/client";
import type { CreateWebhook } from "@shonin/core/api/webhooks";
import { type Command, Option } from "commander";
import { connect } from "../daemon/connect.ts";
import { UsageError } from "../exit.ts";
import { projectNames } from "../repository/project.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson, printRows, say } from "../terminal/output.ts";

type Options = { json?: boolean };

const idHelp = "The webhook's id, or a unique prefix";

export const examples = [
  "shonin webhook add https://ci.example.com/shonin",
  "shonin webhook add --format slack --project shop - < slack-url.txt",
  "shonin webhook test k3vq",
];

export function define(command: Command): void {
  command
    .command("list", { isDefault: true })
    .description("List webhooks, each with its last delivery")
    .option("--json", "Print an array of webhooks")
    .action(list);
  command
    .command("add")
    .description("Add a webhook, and print its signing secret")
    .argument("<url>", "Where to post; - is stdin, for a URL that is a secret")
    .addOption(new Option("--format <format>", "The body's form").choices(["standard", "slack"]))
    .option("-p, --project <name>", "Only this project's tasks (default: all)")
    .option("--json", "Print the webhook as JSON")
    .action(add);
  command.command("remove").argument("<id>", idHelp).description("Remove a webhook").action(remove);
  command.command("test").argument("<id>", idHelp).description("Send a test message, once").action(test);
}

async function list({ json }: Options): Promise<void> {
  const { client } = await connect();
  const [{ items }, names] = await Promise.all([client.listWebhooks(), projectNames(client)]);
  const rows = items.map(({ id, url, format, project, lastDelivery: last }) => [
    id,
    url,
    format,
    project ? (names.get(project) ?? project) : "all projects",
    last ? `${last.at} ${last.message}` : "Nothing sent yet.",
  ]);
  if (json) printJson(items);
  else if (rows.length === 0) say("No webhooks yet. `shonin webhook add URL` adds one.");
  else printRows(["ID", "URL", "FORMAT", "PROJECT", "LAST DELIVERY"], rows);
}

async function add(
  given: string,
  { json, format, project }: Options & Omit<CreateWebhook, "url">,
): Promise<void> {
  if (given === "-" && process.stdin.isTTY) say("Paste the URL, then Ctrl-D on a line of its own.");
  const url = (given === "-" ? await text(process.stdin) : given).trim();
  if (url === "") throw new UsageError("The URL is blank. Give it as the argument, or on stdin with -.");
  const webhook = await (await clientToChange()).createWebhook({ url, format, project });
  if (json) return printJson(webhook);
  say(`Added webhook ${webhook.id}. Its signing secret is shown only now:`);
  print(webhook.secret);
  say(`Try it: shonin webhook test ${webhook.id}`);
}

async function remove(prefix: string): Promise<void> {
  const { id, url } = await (await clientToChange()).removeWebhook(prefix);
  say(`Removed webhook ${id}, which posted to ${url}.`);
}

async function test(id: string): Promise<void> {
  const { isDelivered, message } = await (await clientToChange()).testWebhook(id);
  if (!isDelivered) throw new Error(`The test message was not delivered. ${message}`);
  print(`Delivered. ${message}`);
}

async function clientToChange(): Promise<Client> {
  refuseInsideStep("manage webhooks");
  return (await connect()).client;
}
