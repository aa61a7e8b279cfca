import { parseShell } from "../../guard/parse.ts";
import { resolvePath } from "../../guard/paths.ts";
import { isInSourceFolder } from "./conventions.ts";
import { invocationOf } from "./invocation.ts";
import { asTable, readJsonManifest } from "./manifest.ts";

export type Trace = {
  /** Files that the test command executes or preloads. Some may not exist. */
  executed: Set<string>;
  /** The package.json scripts that it reaches, by the manifest's path. */
  scripts: Map<string, string[]>;
};

/** Gives a file of the base commit, or null. */
export type ReadBase = (path: string) => Promise<string | null>;

type Walk = Trace & { read: ReadBase };

const ROOT = "/repository";
const CHECKER = /(^|[/._-])(tests?|check|spec|verify|smoke|e2e|ci)([/._-]|$)/i;
const COMPARES = /^(diff|cmp|grep|test|\[)$/;
const EXTENSIONS = ["", ".js", ".cjs", ".mjs", ".ts"];

/** Follows a test command through package.json scripts and shell scripts. */
export async function traceTests(test: string | false, read: ReadBase): Promise<Trace> {
  const walk: Walk = { executed: new Set(), scripts: new Map(), read };
  if (test !== false) await followShell(test, ROOT, walk);
  return { executed: walk.executed, scripts: walk.scripts };
}

async function followShell(
  script: string,
  folder: string,
  walk: Walk,
  products: string[] = [],
): Promise<void> {
  const parsed = parseShell(script, folder);
  const commands = "commands" in parsed ? parsed.commands : [];
  const comparesOutput = commands.some(({ argv }) => COMPARES.test(argv[0] ?? ""));
  for (const { argv, cwd } of commands) {
    const { programs, loaded, scripts } = invocationOf(argv);
    for (const path of loaded.flatMap((each) => locate(cwd, each)))
      for (const extension of EXTENSIONS) walk.executed.add(path + extension);
    for (const path of programs.flatMap((each) => locate(cwd, each))) {
      const isUnderTest = products.includes(path) || isInSourceFolder(path) || comparesOutput;
      if (walk.executed.has(path) || (isUnderTest && !CHECKER.test(path))) continue;
      for (const extension of EXTENSIONS) walk.executed.add(path + extension);
      if (/\.(ba)?sh$/.test(path)) await followShell((await walk.read(path)) ?? "", cwd, walk, products);
    }
    const prefix = argv.find((_arg, index) => /^(--prefix|--cwd|--dir|-C|-w)$/.test(argv[index - 1] ?? ""));
    for (const name of scripts) await followScript(name, resolvePath(cwd, prefix ?? "."), walk);
  }
}

async function followScript(pattern: string, folder: string, walk: Walk): Promise<void> {
  const [path] = locate(folder, "package.json");
  if (path === undefined) return;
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
  for (const name of names.flatMap((each) => [`pre${each}`, each, `post${each}`])) {
    if (reached.includes(name)) continue;
    reached.push(name);
    const script = scripts[name];
    if (typeof script === "string") await followShell(script, folder, walk, products);
  }
}

/** The path from the repository's root, if it is inside. */
function locate(cwd: string, path: string): string[] {
  const resolved = resolvePath(cwd, path);
  return resolved.startsWith(`${ROOT}/`) ? [resolved.slice(ROOT.length + 1)] : [];
}
