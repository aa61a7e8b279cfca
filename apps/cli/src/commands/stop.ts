import { shoninHome } from "@shonin/host/home";
import type { Command } from "commander";
import { daemonPid } from "../daemon/find.ts";
import { readLogin } from "../daemon/login.ts";
import { stopDaemon } from "../daemon/stop.ts";
import { print, printJson, say } from "../terminal/output.ts";

export const examples = ["shonin stop"];

export function define(command: Command): void {
  command.option("--json", "Print the outcome as JSON").action(stop);
}

async function stop({ json }: { json?: boolean }): Promise<void> {
  const home = shoninHome(process.env);
  const pid = await daemonPid(home);
  if (pid !== null) await stopDaemon(home, pid);
  if (json) printJson({ stopped: pid !== null, pid });
  else if (pid === null) print("No daemon is running.");
  else print("Stopped the daemon. Unfinished tasks resume when it next starts.");
  const login = pid === null ? await readLogin(home).catch(() => null) : null;
  if (login)
    say(`You are logged in to ${login.url}, which this leaves running. \`shonin logout\` leaves it.`);
}
