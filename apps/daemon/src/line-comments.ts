import type { LineComment } from "@shonin/core/api/collaboration";
import type { TaskRecord } from "@shonin/core/task/record";
import { cutMiddle } from "@shonin/core/text/cut";
import { plural } from "@shonin/core/text/plural";
import type { Runtime } from "./runtime.ts";
import { readSecrets } from "./task-secrets.ts";
import { baseOf } from "./task-snapshots.ts";

type LineFinder = (
  path: string,
  line: number,
  side: LineComment["side"],
) => { code: string } | { error: string };

const maxCodeBytes = 500;

/** For comments on these files of a snapshot. The server reads each line, so that it is the snapshot's own. */
export async function readLines(
  runtime: Runtime,
  task: TaskRecord,
  commit: string,
  paths: string[],
): Promise<LineFinder> {
  const mirror = await runtime.repositories.mirrorWith(task, commit);
  const base = await baseOf(mirror, task, commit);
  const changes = await mirror.changes(base, commit);
  const formerPath = (path: string): string => changes.find((file) => file.path === path)?.from ?? path;
  const [now, before, { redact }] = await Promise.all([
    mirror.readFiles(commit, paths),
    mirror.readFiles(base, paths.map(formerPath)),
    readSecrets(runtime, task).then(({ redactor }) => redactor),
  ]);

  return (path, line, side) => {
    const [files, name, place] =
      side === "new" ? [now, path, `Snapshot ${commit.slice(0, 7)}`] : [before, formerPath(path), "The base"];
    if (!Object.hasOwn(files, name)) return { error: `${place} has no file "${name}" to comment on.` };
    const lines = (files[name] ?? "").replace(/\r?\n$/, "").split(/\r?\n/);
    const code = lines[line - 1];
    return code === undefined
      ? { error: `${place} has ${plural(lines.length, "line")} in ${name}; got line ${line}.` }
      : { code: cutMiddle(redact(code), maxCodeBytes) };
  };
}
