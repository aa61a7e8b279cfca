import { shoninHome } from "@shonin/host/home";
import type { Command } from "commander";
import { forgetLogin, readLogin } from "../daemon/login.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson } from "../terminal/output.ts";

export const examples = ["shonin logout"];

export function define(command: Command): void {
  command.option("--json", "Print the outcome as JSON").action(logout);
}

async function logout({ json }: { json?: boolean }): Promise<void> {
  refuseInsideStep("log out");
  const home = shoninHome(process.env);
  const url = (await readLogin(home).catch(() => null))?.url ?? null;
  await forgetLogin(home);
  if (json) printJson({ url });
  else if (url === null) print("You are not logged in to a server.");
  else print(`Logged out of ${url}. The token itself stays valid until an admin revokes it.`);
}
