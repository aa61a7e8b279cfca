import { createClient } from "@shonin/client/client";
import { shoninHome } from "@shonin/host/home";
import type { Command } from "commander";
import { httpFetch } from "../daemon/http-fetch.ts";
import { saveLogin, serverUrl } from "../daemon/login.ts";
import { UsageError } from "../exit.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson, warn } from "../terminal/output.ts";
import { readSecret } from "../terminal/secret.ts";
import { bold } from "../terminal/style.ts";

export const examples = [
  "shonin login https://shonin.example.com",
  "shonin login https://shonin.example.com < token.txt",
];

export function define(command: Command): void {
  command
    .argument("<url>", "The server. The token is asked for, or read from stdin")
    .option("--json", "Print who you are as JSON")
    .action(login);
}

async function login(address: string, { json }: { json?: boolean }): Promise<void> {
  refuseInsideStep("log in");
  const url = serverUrl(address);
  // The argument is not repeated: it may be the token, given by mistake.
  if (url === null) throw new UsageError("login takes an address such as https://shonin.example.com.");
  if (isInTheClear(new URL(url)))
    warn(`${url} is plain http, so anyone on the network between can read the token. Use https.`);

  const token = await readSecret(`Token for ${url}:`);
  if (!/^[!-~]+$/.test(token))
    throw new UsageError(
      "Expected one token, such as shonin_…. An admin makes one with `shonin token create`.",
    );
  const caller = await createClient({ url, token, fetch: httpFetch }).whoAmI();
  if (!caller?.role)
    throw new Error(
      `${url} does not accept that token: it is unknown, expired or revoked. Nothing was saved.`,
    );
  await saveLogin(shoninHome(process.env), { url, token });

  const overriding = ["SHONIN_URL", "SHONIN_TOKEN"].filter((name) => process.env[name]);
  for (const name of overriding) warn(`${name} is set, and wins over this login.`);
  if (json) printJson({ url, ...caller });
  else print(`Logged in to ${url} as ${bold(caller.name)} (${caller.role}). \`shonin logout\` undoes it.`);
}

function isInTheClear({ protocol, hostname }: URL): boolean {
  return protocol === "http:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
