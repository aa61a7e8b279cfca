import type { SimpleCommand } from "../../guard/command.ts";
import { parseShell } from "../../guard/parse.ts";
import { resolvePath } from "../../guard/paths.ts";
import { isInSourceFolder } from "./conventions.ts";
import { type Invocation, invocationOf } from "./invocation.ts";
import { asTable, readJsonManifest } from "./manifest.ts";

export type Trace = {
  /** Files that the test command executes or preloads. Some may not exist. */
  executed: Set<string>;
  /** The package.json scripts that it reaches, by the manifest's path. */
  scripts: Map<string, string[]>;
};

/** Gives a file of the base commit, or null. */
export type ReadBase = (path: string) => Promise<string | null>;

/** The test command, a package script or a shell script, with the scripts that each of its commands starts. */
export type Script = { source: string; commands: TracedCommand[] };

export type TracedCommand = SimpleCommand & { invocation: Invocation; started: Script[] };

/** `followed` has each script once, so scripts that call each other make a cycle. */
type Walk = Trace & { read: ReadBase; followed: Map<string, Script> };

const ROOT = "/repository";
export const CHECKER = /(^|[/._-])(tests?|check|spec|verify|smoke|e2e|ci)([/._-]|$)/i;
const COMPARES = /^(diff|cmp|grep|test|\[)$/;
const EXTENSIONS = ["", ".js", ".cjs", ".mjs", ".ts"];

/** Where each lock file lists the workspace's folders. A manifest has only globs, and files cannot be listed. */
const WORKSPACE_LISTS: [lock: string, folder: RegExp][] = [
  ["pnpm-lock.yaml", /^ {2}'?([\w.][^\s:@']*|[\w.]+\/@[\w./-]+)'?:(?: \{\}$|\n {4}\w*[dD]ependencies:)/gm],
  ["package-lock.json", /"resolved": "([^":]+)",\s+"link": true/g],
  ["yarn.lock", /^ {2}resolution: ".+@workspace:(.+)"$/gm],
  ["bun.lock", /@workspace:([^"]+)"/g],
];

/** Follows a test command through package.json scripts and shell scripts. */
export async function traceTests(test: string | false, read: ReadBase): Promise<Trace & { root: Script }> {
  const walk: Walk = { executed: new Set(), scripts: new Map(), read, followed: new Map() };
  const root = await followShell("", test || "", ROOT, walk, []);
  return { executed: walk.executed, scripts: walk.scripts, root };
}

async function followShell(
  key: string,
  source: string,
  folder: string,
  walk: Walk,
  products: string[],
): Promise<Script> {
  const known = walk.followed.get(key);
  if (known) return known;
  const script: Script = { source, commands: [] };
  walk.followed.set(key, script);
  const parsed = parseShell(source, folder);
  const commands = "commands" in parsed ? parsed.commands : [];
  const comparesOutput = commands.some(({ argv }) => COMPARES.test(argv[0] ?? ""));
  for (const command of commands) {
    const { argv, cwd } = command;
    const invocation = invocationOf(argv);
    const started: Script[] = [];
    for (const path of invocation.loaded.flatMap((each) => locate(cwd, each)))
      for (const extension of EXTENSIONS) walk.executed.add(path + extension);
    for (const path of invocation.programs.flatMap((each) => locate(cwd, each))) {
      const isUnderTest = products.includes(path) || isInSourceFolder(path) || comparesOutput;
      if (isUnderTest && !CHECKER.test(path)) continue;
      for (const extension of EXTENSIONS) walk.executed.add(path + extension);
      const text = await readShellScript(path, walk.read);
      if (text !== null) started.push(await followShell(path, text, cwd, walk, products));
    }
    const folders = invocation.packages === "all" ? await listWorkspace(cwd, walk.read) : invocation.packages;
    for (const each of folders)
      for (const name of invocation.scripts)
        started.push(...(await followScript(name, resolvePath(cwd, each), walk)));
    script.commands.push({ ...command, invocation, started });
  }
  return script;
}

async function followScript(pattern: string, folder: string, walk: Walk): Promise<Script[]> {
  const [path] = locate(folder, "package.json");
  if (path === undefined) return [];
  const manifest = readJsonManifest(await walk.read(path));
  const scripts = asTable(manifest.scripts);
  const products = [manifest.main, manifest.bin, ...Object.values(asTable(manifest.bin))].flatMap((each) =>
    typeof each === "string" ? locate(folder, each) : [],
  );
  const [start = "", wildcard] = pattern.split("*");
  const names =
    wildcard === undefined ? [pattern] : Object.keys(scripts).filter((each) => each.startsWith(start));
  const reached = walk.scripts.get(path) ?? [];
  walk.scripts.set(path, reached);
  const followed: Script[] = [];
  for (const name of names.flatMap((each) => [`pre${each}`, each, `post${each}`])) {
    if (!reached.includes(name)) reached.push(name);
    const source = scripts[name];
    if (typeof source === "string")
      followed.push(await followShell(`${path}\0${name}`, source, folder, walk, products));
  }
  return followed;
}

async function readShellScript(path: string, read: ReadBase): Promise<string | null> {
  if (/\.(ba)?sh$/.test(path)) return read(path);
  const text = /\.\w+$/.test(path) ? null : await read(path);
  return text !== null && /^#!.*\b(ba|da)?sh\b/.test(text) ? text : null;
}

async function listWorkspace(folder: string, read: ReadBase): Promise<string[]> {
  for (const [lock, pattern] of WORKSPACE_LISTS) {
    const [path] = locate(folder, lock);
    const text = (path && (await read(path))) ?? "";
    const folders = [...text.matchAll(pattern)].flatMap(([, each = "."]) => (each === "." ? [] : each));
    if (folders.length > 0) return folders;
  }
  return [];
}

/** The path from the repository's root, if it is inside. */
function locate(cwd: string, path: string): string[] {
  const resolved = resolvePath(cwd, path);
  return resolved.startsWith(`${ROOT}/`) ? [resolved.slice(ROOT.length + 1)] : [];
}
