import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Task } from "@shonin/core/api/task";
import type { Mirror } from "./git/mirror.ts";
import { fromSetting, isWithin } from "./git/paths.ts";

/** Files as a person left them: in the base commit or, if they are personal or `copy` names them, in the checkout. */
export async function readApprovedFiles(
  mirror: Mirror,
  { base, settings }: Pick<Task, "base" | "settings">,
  paths: string[],
): Promise<Record<string, string>> {
  const files = await mirror.readFiles(base.commit, paths);
  const copied = new Set(settings.copy.map(fromSetting));
  for (const path of paths) {
    const isPersonal = path.endsWith(".local.json") && !(path in files);
    if (mirror.localFolder === null || !(isPersonal || isWithin(path, copied))) continue;
    const text = await readFile(join(mirror.localFolder, path), "utf8").catch(() => null);
    if (text !== null) files[path] = text;
  }
  return files;
}
