import { randomUUID } from "node:crypto";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { formatSize } from "@shonin/core/project/units";
import { plural } from "@shonin/core/text/plural";
import type { Command } from "commander";
import { connect } from "../daemon/connect.ts";
import { catchInterrupts, messageOf } from "../exit.ts";
import { refuseInsideStep } from "../step.ts";
import { print, printJson } from "../terminal/output.ts";

export const examples = ["shonin backup shonin.backup"];

export function define(command: Command): void {
  command
    .argument("<file>", "Where to write it. It holds secrets, so only you can read it")
    .option("--json", "Print what was saved as JSON")
    .action(backup);
}

async function backup(path: string, { json }: { json?: boolean }): Promise<void> {
  refuseInsideStep("back up the database, which holds secrets");
  const { client } = await connect();
  const { inspectBackup } = await import("@shonin/daemon/backup/format");
  const signal = catchInterrupts();
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    const { body } = await client.backup(signal);
    await writeFile(draft, body ?? "", { flag: "wx", mode: 0o600, signal });
    const { tasks } = await inspectBackup(draft);
    const bytes = await sync(draft);
    await rename(draft, path);
    await sync(dirname(path));
    if (json) printJson({ file: path, tasks, bytes });
    else print(`Saved ${plural(tasks, "task")} in ${path} (${formatSize(bytes)}).`);
  } catch (error) {
    await rm(draft, { force: true });
    signal.throwIfAborted();
    throw new Error(`Could not back up to ${path}: ${messageOf(error).replaceAll(draft, path)}`);
  }
}

/** Resolves to its size. */
async function sync(path: string): Promise<number> {
  const file = await open(path, "r");
  try {
    await file.sync();
    return (await file.stat()).size;
  } finally {
    await file.close();
  }
}
