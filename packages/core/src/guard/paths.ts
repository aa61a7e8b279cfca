import { UNKNOWN } from "./command.ts";

/** `protected` is the folder's `.git` and `.claude`, whose files make git and the agent run commands. */
export type Place = "folder" | "protected" | "scratch" | "outside" | "unknown";

const TEMPORARY = /^((\/private)?(\/tmp|\/var\/tmp|\/var\/folders\/[^/]+\/[^/]+\/T)|\/dev\/shm)(\/[^/]+|$)/;
const STREAMS = /^\/dev\/(null|stdout|stderr|tty|fd\/\d+)$/;

export function placeOf(path: string, folder: string): Place {
  if (path.startsWith(UNKNOWN)) return "unknown";
  if (isWithin(path, folder))
    return /\/\.(git|claude)(\/|$)/i.test(path.slice(folder.length)) ? "protected" : "folder";
  if (STREAMS.test(path)) return "scratch";
  const [entry, root] = TEMPORARY.exec(path) ?? [];
  if (entry === undefined) return "outside";
  // When the task's folder is itself under /tmp, its neighbours are other tasks and no scratch space.
  return entry !== root && isWithin(folder, entry) ? "outside" : "scratch";
}

/** Like path.resolve, except that a path may also be rooted at `~` or at unknown text. */
export function resolvePath(cwd: string, path: string): string {
  const isRooted = path.startsWith("/") || path.startsWith("~") || path.startsWith(UNKNOWN);
  const [root = "", ...names] = (isRooted ? path : `${cwd}/${path}`).split("/");
  const kept: string[] = [];
  for (const name of names) {
    if (name === "..") kept.pop();
    else if (name !== "" && name !== ".") kept.push(name);
  }
  return [root, ...kept].join("/") || "/";
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}
