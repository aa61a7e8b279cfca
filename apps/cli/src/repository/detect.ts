import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { detectionFiles, detectSettings } from "@shonin/core/project/detect";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { git } from "./git.ts";

/** Detection on the files as they are now, committed or not. */
export async function detectInCheckout(root: string): Promise<SettingsPatch> {
  const paths = (await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])).split(
    "\0",
  );
  const contents: Record<string, string> = {};
  for (const name of detectionFiles(paths)) {
    contents[name] = await readFile(join(root, name), "utf8").catch(() => "");
  }
  return detectSettings({ paths, contents });
}
