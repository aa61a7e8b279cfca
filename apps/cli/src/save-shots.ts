import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Client } from "@shonin/client/client";
import type { Shot } from "@shonin/core/api/preview";
import type { Task } from "@shonin/core/api/task";
import { picturesOf } from "@shonin/core/verification/shots";
import { messageOf } from "./exit.ts";

/** Saves the pictures of the task's latest look, and returns their files. */
export async function saveShots(client: Client, task: Task, dir: string): Promise<string[]> {
  const shots = task.preview?.shots ?? [];
  if (shots.length === 0) throw new Error(`Task ${task.id} has no screenshots. ${whyNone(task)}`);
  const cannotWrite = (error: unknown): never => {
    throw new Error(`Cannot save the screenshots in ${dir}: ${messageOf(error)}`);
  };
  await mkdir(dir, { recursive: true }).catch(cannotWrite);
  const files: string[] = [];
  for (const [index, shot] of shots.entries()) {
    for (const { side, artifact } of picturesOf(shot)) {
      const { body } = await client.artifact(task.id, artifact);
      if (!body) throw new Error(`Expected a picture for ${artifact}; the daemon sent nothing.`);
      const png = await buffer(body);
      const file = join(dir, `${index + 1}-${nameOf(shot)}-${side}.png`);
      await writeFile(file, png).catch(cannotWrite);
      files.push(file);
    }
  }
  return files;
}

/** `/a/b` and `/a?b` get the same name, which is why the files are numbered too. */
function nameOf({ path, viewport }: Shot): string {
  const words = (text: string): string => (text.slice(0, 80).match(/[a-z\d]+/gi) ?? []).join("-");
  return `${words(path) || "index"}-${words(viewport)}`;
}

function whyNone({ preview, settings }: Task): string {
  if (preview?.problem) return `Nothing was looked at: ${preview.problem}`;
  if (!settings.preview) return "It has no `preview` setting; add one to shonin.toml for later tasks.";
  return "The server has not looked at its work.";
}
