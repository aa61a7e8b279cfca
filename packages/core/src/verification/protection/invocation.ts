import { programOf } from "../../guard/command.ts";
import { makefiles } from "../../project/detectors/make.ts";

/** What one command of a test script starts. Paths are as written. */
export type Invocation = {
  /** Run as a program. It may be the program under test. */
  programs: string[];
  /** Loaded by the runner, as configuration or before the tests. */
  loaded: string[];
  /** Names of package.json scripts, in which `*` stands for anything. */
  scripts: string[];
};

const LAUNCHER = /^(npx|pnpx|bunx|c8|nyc|cross-env|uv|poetry|pdm|pipenv|bundle)$/;
const MANAGER = /^(npm|pnpm|yarn|bun)$/;
const INTERPRETER = /^(node|tsx|ts-node|bun|deno|(ba|z|da)?sh|source|\.|python[\d.]*|php|ruby|perl)$/;
const RUNNER = /^(vitest|jest|_?mocha|ava|tap|playwright|pytest|phpunit|pest|rspec)$/;
const LOADS = /^(-r|--(require|import|(experimental-)?loader|preload|test-reporter|env-file))$/;
const CONFIGURES = /^(-c|--(config|configuration|file|bootstrap|setupFiles\w*|globalSetup|reporter))$/;

export function invocationOf([program = "", ...rest]: string[]): Invocation {
  const name = programOf([program]);
  const args = rest.flatMap((arg) => /^(--[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? [arg]);
  const valuesOf = (...flags: RegExp[]): string[] =>
    args.filter((_arg, index) => flags.some((flag) => flag.test(args[index - 1] ?? "")));
  const words = args.filter((arg) => !arg.startsWith("-"));
  const none: Invocation = { programs: [], loaded: [], scripts: [] };

  if (LAUNCHER.test(name) || MANAGER.test(name)) {
    const start = rest.findIndex((arg) => INTERPRETER.test(arg) || RUNNER.test(arg) || MANAGER.test(arg));
    const inner = start === -1 ? none : invocationOf(rest.slice(start));
    if (!MANAGER.test(name)) return inner;
    const own = words.filter(
      (word) => !valuesOf(/^(-[wCF]|--(workspace|prefix|filter|cwd|dir))$/).includes(word),
    );
    const script = own.find((word) => !/^(run|run-script)$/.test(word));
    return { ...inner, scripts: [...inner.scripts, ...(script ? [script === "t" ? "test" : script] : [])] };
  }
  if (/^(run-[sp]|npm-run-all)$/.test(name)) return { ...none, scripts: words };
  if (/^g?make$/.test(name)) {
    const [folder = "."] = valuesOf(/^(-C|--directory)$/);
    const named = valuesOf(/^(-f|--file|--makefile)$/);
    return { ...none, loaded: (named.length > 0 ? named : makefiles).map((file) => `${folder}/${file}`) };
  }
  if (name === "just") return { ...none, loaded: ["justfile", "Justfile", ".justfile"] };
  if (name === "rake") return { ...none, loaded: ["Rakefile"] };
  if (RUNNER.test(name)) return { ...none, loaded: valuesOf(LOADS, CONFIGURES) };
  if (!INTERPRETER.test(name)) return { ...none, programs: program.includes("/") ? [program] : [] };

  const loaded = valuesOf(LOADS);
  const first = words.find((word) => !loaded.includes(word) && !/^(run|test|pipefail)$/.test(word));
  const flags = first === undefined ? args : args.slice(0, args.indexOf(first));
  if (first === undefined) return { ...none, loaded };
  if (flags.includes("-m")) {
    const inner = invocationOf(args.slice(args.indexOf(first)));
    return RUNNER.test(first) ? inner : { ...none, programs: [`${first.replaceAll(".", "/")}.py`] };
  }
  if (flags.includes("--test")) return { ...none, loaded, programs: words };
  // These take code in place of a file, or only check the file's syntax.
  const inert = /sh$/.test(name) ? /^-[cn]$/ : /^(-[cepl]|--(check|eval|print))$/;
  return { ...none, loaded, programs: flags.some((flag) => inert.test(flag)) ? [] : [first] };
}
