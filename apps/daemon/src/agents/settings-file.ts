import { readFile, stat } from "node:fs/promises";

const MAX_BYTES = 8 * 2 ** 20;

/** Null if there is no such file. An agent may have left a pipe or a device in its place, which is never opened. */
export async function readSettingsFile(path: string): Promise<string | null> {
  const stats = await stat(path).catch(() => null);
  if (!stats?.isFile()) return null;
  // To read it as empty would hide what it sets from us, and not from the CLI.
  if (stats.size > MAX_BYTES) throw new Error(`${path} is over 8 MiB, which is too large for settings.`);
  return readFile(path, "utf8").catch(() => null);
}
