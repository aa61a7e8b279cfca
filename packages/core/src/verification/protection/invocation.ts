import { programOf } from "../../guard/command.ts";
import { makefiles } from "../../project/detectors/make.ts";
import type { Runner } from "../reports/report.ts";

/** What one command of a test script starts. Paths are as written. */
export type Invocation = {
  /** Run as a program. It may be the program under test. */
  programs: string[];
  /** Loaded by the runner, as configuration or before the tests. */
  loaded: string[];
  /** Names of package.json scripts, in which `*` stands for anything. */
  scripts: string[];
  /** The folders whose scripts those are, or every package of the workspace. */
  packages: string[] | "all";
  /** One script's failure does not keep the next from starting. */
  keepsGoing: boolean;
  /** Whose report it prints, if it is a test runner that we know. */
  runner: Runner | null;
};

const LAUNCHER = /^(npx|pnpx|bunx|c8|nyc|cross-env|uv|poetry|pdm|pipenv|bundle)$/;
const MANAGER = /^(npm|pnpm|yarn|bun)$/;
const INTERPRETER = /^(node|tsx|ts-node|bun|deno|(ba|z|da)?sh|source|\.|python[\d.]*|php|ruby|perl)$/;
const RUNNERS = new Map<string, Runner | null>([
  ...(["vitest", "jest", "mocha", "pytest", "unittest", "rspec"] as const).map(
    (name) => [name, name] as const,
  ),
  ...(["phpunit", "pest"] as const).map((name) => [name, "php"] as const),
  ...["tap", "tape", "bats"].map((name) => [name, "tap"] as const),
  ...["ava", "playwright", "tox"].map((name) => [name, null] as const),
  ["_mocha", "mocha"],
]);
const LOADS = /^(-r|--(require|import|(experimental-)?loader|preload|test-reporter|env-file))$/;
const CONFIGURES = /^(-c|--(config|configuration|file|bootstrap|setupFiles\w*|globalSetup|reporter))$/;

export function invocationOf([program = "", ...rest]: string[]): Invocation {
  const name = programOf([program]);
  const args = rest.flatMap((arg) => /^(--[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? [arg]);
  const valuesOf = (...flags: RegExp[]): string[] =>
    args.filter((_arg, index) => flags.some((flag) => flag.test(args[index - 1] ?? "")));
  const words = args.filter((arg) => !arg.startsWith("-"));
  const none: Invocation = {
    programs: [],
    loaded: [],
    scripts: [],
    packages: ["."],
    keepsGoing: false,
    runner: null,
  };

  if (name === "bun" && rest[0] === "test") return { ...none, runner: "bun", loaded: valuesOf(LOADS) };
  if (LAUNCHER.test(name) || MANAGER.test(name)) {
    const start = rest.findIndex(
      (arg) => INTERPRETER.test(arg) || RUNNERS.has(arg) || MANAGER.test(arg) || arg === "rake",
    );
    const inner = start === -1 ? none : invocationOf(rest.slice(start));
    return MANAGER.test(name) ? { ...inner, ...scriptOf(name, args, inner) } : inner;
  }
  if (/^(run-[sp]|npm-run-all)$/.test(name)) {
    const keepsGoing = name === "run-p" || args.some((arg) => /^(-[pc]|--(parallel|continue))/.test(arg));
    return { ...none, scripts: words, keepsGoing };
  }
  if (/^(mvnw?|gradlew?)$/.test(name)) {
    const runner = name.startsWith("mvn") ? "maven" : "gradle";
    const runsTests = words.some((word) => /(^|:)(test|check|verify|build|package|install)$/.test(word));
    return { ...none, runner: runsTests ? runner : null, loaded: program.includes("/") ? [program] : [] };
  }
  if (name === "cargo" && words[0] === "nextest")
    return { ...none, runner: /^r(un)?$/.test(words[1] ?? "") ? "nextest" : null };
  if (name === "go" || name === "cargo") return { ...none, runner: words[0] === "test" ? name : null };
  if (/^g?make$/.test(name)) {
    const [folder = "."] = valuesOf(/^(-C|--directory)$/);
    const named = valuesOf(/^(-f|--file|--makefile)$/);
    return { ...none, loaded: (named.length > 0 ? named : makefiles).map((file) => `${folder}/${file}`) };
  }
  if (name === "just") return { ...none, loaded: ["justfile", "Justfile", ".justfile"] };
  if (name === "rake") return { ...none, loaded: ["Rakefile"] };
  if (RUNNERS.has(name))
    return { ...none, runner: RUNNERS.get(name) ?? null, loaded: valuesOf(LOADS, CONFIGURES) };
  if (!INTERPRETER.test(name)) return { ...none, programs: program.includes("/") ? [program] : [] };

  const loaded = valuesOf(LOADS);
  const first = words.find((word) => !loaded.includes(word) && !/^(run|test|pipefail)$/.test(word));
  const flags = first === undefined ? args : args.slice(0, args.indexOf(first));
  if (flags.includes("--test")) return { ...none, loaded, programs: first ? words : [], runner: "tap" };
  if (first === undefined) return { ...none, loaded };
  if (flags.includes("-m")) {
    const inner = invocationOf(args.slice(args.indexOf(first)));
    if (!RUNNERS.has(first)) return { ...none, programs: [`${first.replaceAll(".", "/")}.py`] };
    // Python looks for the runner in the working folder first.
    return {
      ...inner,
      loaded: [...inner.loaded, `${first}.py`, `${first}/__init__.py`, `${first}/__main__.py`],
    };
  }
  if (programOf([first]) === "manage.py" && words.includes("test"))
    return { ...none, programs: [first], runner: "unittest" };
  // These take code in place of a file, or only check the file's syntax.
  const inert = /sh$/.test(name) ? /^-[cn]$/ : /^(-[cepl]|--(check|eval|print))$/;
  if (flags.some((flag) => inert.test(flag))) return { ...none, loaded };
  return {
    ...none,
    loaded,
    programs: [first],
    runner: /\.(test|spec)\.[cm]?[jt]s$/.test(first) ? "tap" : null,
  };
}

/** The script that a package manager is asked to run, and where. */
function scriptOf(manager: string, args: string[], inner: Invocation): Partial<Invocation> {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  // pnpm's -w takes no value.
  const place =
    manager === "npm" ? /^(-[wC]|--(workspace|prefix))$/ : /^(-[CF]|--(filter|cwd|dir)|workspace)$/;
  const follows = (flag: RegExp, index: number): boolean => flag.test(own[index - 1] ?? "");
  const script = own.find(
    (arg, index) =>
      !/^(-|\d+$|(run|run-script|workspaces?|foreach|recursive)$)/.test(arg) && !follows(place, index),
  );
  if (script === undefined) return {};
  // Only npm reads its own flags after the script's name.
  const flags = manager === "npm" ? own : own.slice(0, own.indexOf(script));
  const folders = flags.filter((_arg, index) => follows(place, index));
  const isAll =
    folders.some((folder) => /[*!]/.test(folder)) ||
    (folders.length === 0 && flags.some((flag) => /^(-r|-ws|(--)?(recursive|workspaces))$/.test(flag)));
  return {
    scripts: [...inner.scripts, script === "t" ? "test" : script],
    packages: isAll ? "all" : folders.length > 0 ? folders : ["."],
    keepsGoing: isAll || folders.length > 1,
  };
}
