import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Command, View } from "../types.ts";

// Without a session of its own, a `kill 0` inside would reach bubblewrap outside.
const NAMESPACE = "--unshare-pid --as-pid-1 --new-session --die-with-parent";
// Root keeps its rights over files, and loses `umount` and opening a file by its handle.
const AS_ROOT = "--cap-drop CAP_SYS_ADMIN --cap-drop CAP_DAC_READ_SEARCH";

/** Each entry costs a mount, at every start. */
const MAX_REBUILT_ENTRIES = 400;

type Mount = { path: string; args: string[] };

/** The start of a command line that runs the rest in a PID namespace, with the command's view. */
export async function isolate(
  bubblewrap: string,
  { cwd, view, user }: Pick<Command, "cwd" | "view" | "user">,
): Promise<string[]> {
  return [
    bubblewrap,
    ...NAMESPACE.split(" "),
    ...((user?.uid ?? process.getuid?.()) === 0 ? AS_ROOT.split(" ") : []),
    ...(view?.isOffline ? ["--unshare-net"] : []),
    ...(view ? mountArguments(view) : ["--dev-bind", "/", "/", "--proc", "/proc"]),
    // Unless it is told, bubblewrap starts in the home folder when this one is out of view.
    ...["--chdir", await realpath(cwd).catch(() => cwd), "--"],
  ];
}

/** A later mount covers an earlier one, so each folder comes before what is inside it. */
function mountArguments({ hidden, replaced = [], readOnly, writable, overlays = [] }: View): string[] {
  const asked = [
    ...hidden.flatMap((given) => mountOn(given, hide)),
    ...replaced.flatMap(({ path, by }) => mountOn(path, () => ["--bind", realpathSync.native(by)])),
    ...readOnly.flatMap((given) => mountOn(given, (path) => ["--ro-bind", path])),
    ...writable.flatMap((given) => mountOn(given, (path) => ["--bind", path])),
    ...overlays.flatMap(({ path, lower, upper, work }) =>
      mountOn(path, () => ["--overlay-src", lower, "--overlay", upper, work]),
    ),
  ].sort(byDepth);
  const rebuilt = foldersOfHiddenFiles(asked).flatMap((folder) => rebuild(folder, asked));
  const mounts = [...asked, ...rebuilt].sort(byDepth);
  // Binding the root again would bring back the machine's own /proc.
  const root = mounts.findLast(({ path }) => path === "/")?.args[0] ?? "--bind";
  return [
    ...[root, "/", "/", "--dev-bind", "/dev", "/dev", "--proc", "/proc"],
    ...mounts.flatMap(({ path, args }) => (path === "/" ? [] : [...args, path])),
    ...rebuilt.flatMap(({ path, args }) => (args[0] === "--tmpfs" ? ["--remount-ro", path] : [])),
  ];
}

function byDepth(a: Mount, b: Mount): number {
  return a.path.length - b.path.length;
}

/** The read-only ones. In a folder that the command writes to, its writes must reach the real one. */
function foldersOfHiddenFiles(mounts: Mount[]): string[] {
  const folders = mounts.filter(({ args }) => args[1] === "/dev/null").map(({ path }) => dirname(path));
  const covering = (folder: string): Mount | undefined =>
    mounts.findLast(({ path }) => path === "/" || `${folder}/`.startsWith(`${path}/`));
  return [...new Set(folders)].filter(
    (folder) => folder !== "/" && covering(folder)?.args[0] === "--ro-bind",
  );
}

/**
 * Linux drops a mount from a file that is replaced outside, as git does to its credentials after each fetch.
 * So the folder is made anew, out of its other entries.
 */
function rebuild(folder: string, mounts: Mount[]): Mount[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    if (entries.length > MAX_REBUILT_ENTRIES) return [];
    const kept = entries.flatMap((entry) => {
      const path = join(folder, entry.name);
      if (mounts.some((mount) => mount.path === path)) return [];
      return {
        path,
        args: entry.isSymbolicLink() ? ["--symlink", readlinkSync(path)] : ["--ro-bind-try", path],
      };
    });
    return [{ path: folder, args: ["--tmpfs"] }, ...kept];
  } catch {
    // A folder that cannot be listed still has the mount on its file.
    return [];
  }
}

function mountOn(given: string, argumentsFor: (path: string) => string[]): Mount[] {
  if (!existsSync(given)) return [];
  // bubblewrap cannot mount on a path that leads through an absolute link.
  const path = realpathSync.native(given);
  return [{ path, args: argumentsFor(path) }];
}

/** A file reads as empty. One that could not be opened would stop tools that do well without it. */
function hide(path: string): string[] {
  return statSync(path).isDirectory() ? ["--tmpfs"] : ["--dev-bind", "/dev/null"];
}
