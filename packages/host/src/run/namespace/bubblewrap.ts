import { realpath, stat } from "node:fs/promises";
import type { Command, View } from "../types.ts";

// Without a session of its own, a `kill 0` inside would reach bubblewrap outside.
const NAMESPACE = "--dev-bind / / --unshare-pid --as-pid-1 --proc /proc --new-session --die-with-parent";
// Root keeps its rights over files, and loses `umount` and opening a file by its handle.
const AS_ROOT = "--cap-drop CAP_SYS_ADMIN --cap-drop CAP_DAC_READ_SEARCH";

type Mount = { path: string; args: string[] };

/** The start of a command line that runs the rest in a PID namespace, with the command's view. */
export async function isolate(
  bubblewrap: string,
  { cwd, view }: Pick<Command, "cwd" | "view">,
): Promise<string[]> {
  return [
    bubblewrap,
    ...NAMESPACE.split(" "),
    ...(process.getuid?.() === 0 ? AS_ROOT.split(" ") : []),
    ...(view ? await mountArguments(view) : []),
    // Unless it is told, bubblewrap starts in the home folder when this one is out of view.
    ...["--chdir", await realpath(cwd).catch(() => cwd), "--"],
  ];
}

/** A later mount covers an earlier one, so each folder comes before what is inside it. */
async function mountArguments(view: View): Promise<string[]> {
  const kinds = ["hidden", "readOnly", "writable"] as const;
  const mounts = await Promise.all(kinds.flatMap((kind) => view[kind].map((path) => toMount(kind, path))));
  return mounts
    .filter((mount) => mount !== null)
    .sort((a, b) => a.path.length - b.path.length)
    .flatMap(({ path, args }) => [...args, path]);
}

async function toMount(kind: keyof View, given: string): Promise<Mount | null> {
  // bubblewrap cannot mount on a path that leads through an absolute link.
  const path = await realpath(given).catch(() => null);
  // Binding the root again would bring back the machine's own /proc.
  if (path === null || (path === "/" && kind === "writable")) return null;
  if (kind === "writable") return { path, args: ["--bind", path] };
  if (kind === "readOnly") return { path, args: ["--ro-bind", path] };
  return { path, args: (await stat(path)).isDirectory() ? ["--tmpfs"] : ["--ro-bind", "/dev/null"] };
}
