import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Task } from "@shonin/core/api/task";
import { shoninHome } from "@shonin/host/home";
import { UsageError } from "./exit.ts";

/** The commit that an attempt's number or a prefix names. Any other name is left for the daemon to judge. */
export function resolveSnapshot({ id, snapshots }: Task, name: string): string {
  if (!/^\d{1,3}$/.test(name)) {
    const [only, other] = new Set(snapshots.map(({ commit }) => commit).filter((c) => c.startsWith(name)));
    return only !== undefined && other === undefined && name.length >= 4 ? only : name;
  }
  const snapshot = snapshots.findLast(({ attempt }) => attempt === Number(name));
  if (snapshot) return snapshot.commit;
  throw new UsageError(`Task ${id} has no attempt ${name}. \`shonin attempts ${id}\` lists them.`);
}

/** The snapshot whose diff was last printed on this machine. */
export async function lastSeen(task: Task): Promise<string | undefined> {
  const seen = await readFile(seenFile(task), "utf8").catch(() => null);
  return task.snapshots.find(({ commit }) => commit === seen)?.commit;
}

/** A home that cannot be written only makes the next `--new` show more. */
export async function markSeen(task: Task, commit: string): Promise<void> {
  const file = seenFile(task);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    .then(() => writeFile(file, commit))
    .catch(() => {});
}

function seenFile({ id }: Task): string {
  return join(shoninHome(process.env), "seen", encodeURIComponent(id));
}
