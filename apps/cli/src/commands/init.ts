import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { resolveSettings } from "@shonin/core/project/resolve";
import { settingsTemplate } from "@shonin/core/project/template";
import { hasCode } from "@shonin/host/files/error-code";
import type { Command } from "commander";
import { detectInCheckout } from "../repository/detect.ts";
import { repositoryRoot } from "../repository/root.ts";
import { table } from "../terminal/layout.ts";
import { print, printJson, say } from "../terminal/output.ts";
import { cyan } from "../terminal/style.ts";
import { commandRows } from "../views/settings.ts";

type Options = { repo?: string; force?: boolean; json?: boolean };

export const examples = ["shonin init"];

export function define(command: Command): void {
  command
    .option("--repo <dir>", "The repository (default: the one you are in)")
    .option("--force", "Replace a shonin.toml that is there")
    .option("--json", "Print the path and what was detected as JSON")
    .action(init);
}

async function init({ repo, force, json }: Options): Promise<void> {
  const root = await repositoryRoot(repo);
  const path = join(root, "shonin.toml");
  const detected = await detectInCheckout(root);
  await writeFile(path, settingsTemplate(detected), { flag: force ? "w" : "wx" }).catch((error: unknown) => {
    throw hasCode(error, "EEXIST")
      ? new Error(`${path} exists. Edit it, or replace it with --force.`)
      : error;
  });
  if (json) return printJson({ path, settings: detected });
  print(`Wrote ${path}`, ...table(commandRows(resolveSettings({ detected })), "  "));
  say("", "Tasks read it from their base commit, so edit it and commit it:");
  say(`  ${cyan('git add shonin.toml && git commit -m "Add shonin.toml"')}`);
}
