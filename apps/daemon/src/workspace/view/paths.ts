import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";

// A view takes some two hundred looks at the disk before every command, which the thread pool would make slow.

export type Variables = Readonly<Record<string, string | undefined>>;

const MAX_BYTES = 2 ** 20;

/** A path from `~`, where the XDG variables may have moved it. */
export function locate(path: string, home: string, env: Variables): string {
  const moved = {
    "~/.config": env.XDG_CONFIG_HOME,
    "~/.cache": env.XDG_CACHE_HOME,
    "~/.local/share": env.XDG_DATA_HOME,
    "~/.local/state": env.XDG_STATE_HOME,
  };
  for (const [usual, folder] of Object.entries(moved))
    if (folder && isAbsolute(folder) && isWithin(path, usual)) return join(folder, path.slice(usual.length));
  return expandHome(path, home);
}

export function expandHome(path: string, home: string): string {
  return resolve(isWithin(path, "~") ? join(home, path.slice(1)) : path);
}

/** The absolute paths that these variables hold. */
export function pathsIn(env: Variables, names: RegExp): string[] {
  return Object.entries(env)
    .flatMap(([name, value = ""]) => (names.test(name) ? value.split(":") : []))
    .filter((path) => isAbsolute(path));
}

/** True of the folder itself too. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** Follows links as far as the path exists. */
export function followLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return join(followLinks(dirname(path)), basename(path));
  }
}

export function childrenOf(folder: string, names: RegExp): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (names.test(name) ? join(folder, name) : []));
  } catch {
    return [];
  }
}

/** An agent may have put a pipe or a device in a file's place. */
export function readSmallFile(path: string): string {
  try {
    const found = statSync(path);
    return found.isFile() && found.size <= MAX_BYTES ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

/** Gives the outermost folder that it made. One that cannot be made is left for the tool that needs it to report. */
export function makeFolder(path: string): string[] {
  try {
    const made = mkdirSync(path, { recursive: true, mode: 0o700 });
    return made === undefined ? [] : [made];
  } catch {
    return [];
  }
}
