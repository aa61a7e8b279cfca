import { plural } from "@shonin/core/text/plural";
import { shoninHome } from "@shonin/host/home";
import type { Command } from "commander";
import { daemonPid } from "../daemon/find.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson } from "../terminal/output.ts";

export const examples = [
  "shonin restore shonin.backup",
  "SHONIN_DATABASE_URL=postgres://db/shonin shonin restore shonin.backup",
];

export function define(command: Command): void {
  command
    .argument("<file>", "A file from `shonin backup`")
    .option("--json", "Print what was restored as JSON")
    .action(restoreFrom);
}

async function restoreFrom(path: string, { json }: { json?: boolean }): Promise<void> {
  refuseInsideStep("restore a backup");
  const home = shoninHome(process.env);
  if ((await daemonPid(home)) !== null)
    throw new Error(
      `A daemon is running on ${home}. Nothing was changed. End it with \`shonin stop\` first.`,
    );
  const url = process.env.SHONIN_DATABASE_URL;
  const { restore } = await import("@shonin/daemon/backup/restore");
  const { tasks, createdAt, version } = await restore(path, { home, url });
  if (json) return printJson({ tasks, createdAt, version });
  print(
    `Restored ${plural(tasks, "task")}, as of ${createdAt}, into ${url ? "Postgres" : home}.`,
    "Unfinished tasks resume when the daemon starts. The backup's tokens work as they did.",
  );
}
