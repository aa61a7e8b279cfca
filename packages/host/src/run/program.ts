import { access, constants, open, stat } from "node:fs/promises";
import { delimiter, resolve } from "node:path";
import type { Command } from "./types.ts";

export type Lookup = { path: string } | { code: "ENOENT" | "EACCES" };

/** Finds a program as `execvp` would. A wrapper that fails to, exits just as a failing command does. */
export async function findProgram(program: string, path = "/usr/bin:/bin", cwd = "."): Promise<Lookup> {
  let code: "ENOENT" | "EACCES" = "ENOENT";
  for (const folder of program.includes("/") ? [""] : path.split(delimiter)) {
    const file = resolve(cwd, folder, program);
    const found = await stat(file).catch(() => null);
    if (found === null) continue;
    if (!found.isFile() || !(await isExecutable(file))) code = "EACCES";
    else if (await hasInterpreter(file)) return { path: file };
  }
  return { code };
}

/** The system reports a missing folder and a missing program alike. */
export async function explain({ argv: [program], cwd }: Command, code: string | undefined): Promise<string> {
  const folder = await stat(cwd).catch(() => null);
  if (!folder?.isDirectory()) return `Cannot run "${program}" in ${cwd}: there is no such folder.`;
  if (code === "ENOENT") return `The program "${program}" was not found. Install it, or add it to PATH.`;
  if (code === "EACCES") return `The program "${program}" may not be run. Check that it is executable.`;
  if (code === "E2BIG") return `The arguments and environment of "${program}" are too long for this system.`;
  return `The program "${program}" could not start (${code ?? "no reason given"}).`;
}

function isExecutable(file: string): Promise<boolean> {
  return access(file, constants.X_OK).then(
    () => true,
    () => false,
  );
}

async function hasInterpreter(file: string): Promise<boolean> {
  // A binary may be executable without being readable.
  const handle = await open(file).catch(() => null);
  if (handle === null) return true;
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(256));
    const interpreter = /^#![ \t]*(\/[^ \t\n]+)/.exec(buffer.toString("utf8", 0, bytesRead))?.[1];
    return interpreter === undefined || (await isExecutable(interpreter));
  } finally {
    await handle.close();
  }
}
