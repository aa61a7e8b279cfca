import { posix } from "node:path";

// A file's name need not be UTF-8. Paths from git or the disk are kept as byte strings, one latin1
// character for each byte, and become text only to be shown.

export function splitPaths(output: Buffer): string[] {
  return output.toString("latin1").split("\0").slice(0, -1);
}

export function joinPaths(paths: string[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
}

export function toText(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

/** A path as a person writes it in a setting, such as `./certs/`, as git would list it. */
export function fromSetting(path: string): string {
  return Buffer.from(posix.normalize(path).replace(/\/$/, "")).toString("latin1");
}

export function onDisk(folder: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, "latin1")]);
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1))
    parents.push(path.slice(0, end));
  return parents;
}

export function isWithin(path: string, roots: Set<string>): boolean {
  return roots.size > 0 && (roots.has(path) || parentsOf(path).some((parent) => roots.has(parent)));
}
