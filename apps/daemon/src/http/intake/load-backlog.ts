import { posix } from "node:path";
import type { Backlog, BacklogQuery } from "@shonin/core/api/backlog";
import type { Project } from "@shonin/core/api/responses";
import type { BacklogRef } from "@shonin/core/api/task";
import { maxFileBytes, maxFiles, maxTotalBytes } from "@shonin/core/backlog/limits";
import { describeTooLarge, type Item, type Reading, readBacklog } from "@shonin/core/backlog/read";
import type { TaskRecord } from "@shonin/core/task/record";
import { type BacklogFile, listBacklogFiles, readBacklogFile } from "../../git/backlog-files.ts";
import type { Runtime } from "../../runtime.ts";
import { backlogTasks } from "../../store/backlog.ts";
import { HttpProblem } from "../problems.ts";

/** `tries` counts all the tasks that it ever had. */
export type LoadedItem = Item & { task: TaskRecord | null; doneBy: TaskRecord | null; tries: number };

export type Loaded = Omit<Backlog, "items"> & {
  place: string;
  items: LoadedItem[];
  /** The newest task that holds an item. */
  last: TaskRecord | undefined;
};

const usualPlace = "docs/features";

/** The backlog as it is committed, with the tasks that hold its items. */
export async function loadBacklog(
  { db, repositories }: Runtime,
  project: Project,
  query: BacklogQuery,
): Promise<Loaded> {
  const place = placeOf(query.file ?? usualPlace);
  const mirror = repositories.mirrorOf(project);
  const base = await mirror.resolveBase(query.base);
  const found = await listBacklogFiles(mirror.path, base.commit, place);
  if (found.length === 0 && query.file !== undefined)
    throw new HttpProblem(404, `${base.ref} has no file ${place}. Check the path, and commit the file.`);
  const size = found.reduce((sum, file) => sum + (file.size > maxFileBytes ? 0 : file.size), 0);
  if (found.length > maxFiles || size > maxTotalBytes)
    throw new HttpProblem(422, `${place} holds over ${maxFiles} files or 2 MiB of Markdown. Name one file.`);

  const readings: Reading[] = [];
  for (const file of found) {
    const reading = await read(mirror.path, file);
    if ("error" in reading && file.path === place) throw new HttpProblem(422, reading.error);
    readings.push(reading);
  }

  const files = found.map(({ path }) => path);
  const tasks = await backlogTasks(db, project.id, files);
  const byItem = new Map<string, TaskRecord[]>();
  for (const task of tasks) {
    if (task.backlog) byItem.set(keyOf(task.backlog), [...(byItem.get(keyOf(task.backlog)) ?? []), task]);
  }
  const items = readings
    .flatMap((reading) => ("error" in reading ? [] : reading.items))
    .map((item) => {
      const own = byItem.get(keyOf(item)) ?? [];
      // A branch that was merged by hand has closed its item, though its task does not know.
      const task = (item.status === "open" && own.findLast(isLive)) || null;
      const doneBy = (item.status !== "open" && own.findLast(isDelivered)) || null;
      return { ...item, task, doneBy, tries: own.length };
    });
  const holders = new Set(items.map(({ task }) => task));
  const notices = readings.flatMap((reading) => ("error" in reading ? reading.error : reading.notices));
  return { base, place, files, items, notices, last: tasks.findLast((task) => holders.has(task)) };
}

export function keyOf({ file, text, nth }: BacklogRef): string {
  return JSON.stringify([file, text, nth]);
}

function isLive({ state, merge }: TaskRecord): boolean {
  return state !== "cancelled" && merge?.status !== "merged";
}

function isDelivered({ state, merge }: TaskRecord): boolean {
  return state === "done" || merge?.status === "merged";
}

function placeOf(file: string): string {
  const place = posix.normalize(file).replace(/(?<=.)\/$/, "");
  if (/^(\/|\.\.(\/|$))/.test(place))
    throw new HttpProblem(400, `file must be a path from the repository's root; got "${file}".`);
  return place;
}

async function read(gitDir: string, file: BacklogFile): Promise<Reading> {
  if (file.isSymlink) return { error: `${file.path} is a symbolic link. Name the file that it points to.` };
  if (file.size > maxFileBytes) return { error: describeTooLarge(file.path, file.size) };
  return readBacklog(file.path, await readBacklogFile(gitDir, file));
}
