import { programOf, UNKNOWN } from "./command.ts";
import { hasOption, optionValue, type ReadOptions, readOptions } from "./options.ts";
import { blur, hasMark } from "./processes/marks.ts";

/** What a wrapper starts: a command, or a script that a new shell or the present one reads. */
export type Started = { stdin?: string } & (
  | { argv: string[]; cwd?: string; variables?: [name: string, value: string][] }
  | { script: string; when?: "now" | "on exit"; args?: string[] }
);

const MAX_LOOP_VALUES = 8;

const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh"]);

/** Programs that run their operands, each with its options that take a value. */
const PREFIXES = new Map(
  Object.entries({
    builtin: "",
    busybox: "",
    caffeinate: "-t -w",
    command: "",
    doas: "-u -C",
    env: "-u --unset -C --chdir -S --split-string",
    exec: "-a",
    flock: "-w --timeout -E",
    gtimeout: "-k --kill-after -s --signal",
    ionice: "-c --class -n --classdata",
    nice: "-n --adjustment",
    nohup: "",
    setsid: "",
    stdbuf: "-i -o -e",
    sudo: "-u --user -g --group -C -D --chdir -h -p -R -T -U",
    time: "-f --format -o --output",
    timeout: "-k --kill-after -s --signal",
    watch: "-n --interval",
    xargs: "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars",
  }),
);

/** `stdin` is the text fed to the command, where the script spells it out. */
export function startedBy(argv: readonly string[], stdin: string): Started[] {
  const program = programOf(argv);
  const args = argv.slice(1);
  if (SHELLS.has(program)) return startedByShell(args, stdin);
  if (program === "eval") return [{ script: args.join(" "), when: "now" }];
  if (/^(source|\.)$/.test(program) && isStream(args[0]))
    return [{ script: stdin, when: "now", stdin: UNKNOWN }];
  if (program === "parallel" && !args.includes(":::"))
    return startedByXargs(readOptions(args, "-j --jobs -n", "operand"), stdin);
  if (program === "su") return startedBySu(args);
  if (program === "shonin" && args[0] === "cap")
    return [{ argv: readOptions(args.slice(1), "--memory --timeout", "operand").operands }];
  if (program === "trap") return startedByTrap(args);
  if (program === "find") return startedByFind(args);
  return startedByPrefix(program, args, stdin);
}

/** The values to read a loop with. Too many are read as one, which keeps the pids among them. */
export function fewOf(values: string[]): string[] {
  const distinct = [...new Set(values)];
  return distinct.length > 0 && distinct.length <= MAX_LOOP_VALUES ? distinct : [blur(distinct.join(""))];
}

/** Whether a program does nothing but start what `startedBy` reports, with no more rights than its caller. */
export function isPlainWrapper(program: string): boolean {
  return SHELLS.has(program) || (PREFIXES.has(program) && program !== "sudo" && program !== "doas");
}

/** The folders that `find` searches. */
export function findRoots(args: readonly string[]): string[] {
  const rest = args.filter((arg) => !/^-[HLP]$/.test(arg));
  const end = rest.findIndex((arg) => /^[-(!]/.test(arg));
  const roots = end === -1 ? rest : rest.slice(0, end);
  return roots.length > 0 ? roots : ["."];
}

function startedByPrefix(program: string, args: string[], stdin: string): Started[] {
  const valued = PREFIXES.get(program);
  if (valued === undefined) return [];
  const read = readOptions(args, valued, "operand");
  if (program === "command" && hasOption(read, "-v -V")) return [];
  const split = program === "env" ? optionValue(read, "-S --split-string") : undefined;
  if (split) return [{ script: [split, ...read.operands].join(" ") }];
  if (program === "xargs") return startedByXargs(read, stdin);
  if (program === "watch") return [{ script: read.operands.join(" ") }];

  const operands = read.operands.slice(/timeout$|flock/.test(program) ? 1 : 0);
  if (program === "flock" && operands[0] === "-c") return [{ script: operands[1] ?? "" }];
  const start = operands.findIndex((operand) => !/^(\w+=|-$)/.test(operand));
  if (start === -1) return [];
  const variables = operands
    .slice(0, start)
    .map((each): [string, string] => [each.replace(/=.*/s, ""), each.slice(each.indexOf("=") + 1)]);
  return [
    {
      argv: operands.slice(start),
      variables,
      cwd: program === "env" ? optionValue(read, "-C --chdir") : undefined,
    },
  ];
}

function startedByXargs(read: ReadOptions, stdin: string): Started[] {
  const argv = read.operands.length > 0 ? read.operands : ["echo"];
  const lines = stdin
    .split("\n")
    .filter(Boolean)
    .map((line) => (hasMark(line) ? blur(line) : line.trim()));
  const placeholder =
    optionValue(read, "-I -J") ??
    (hasOption(read, "-i --replace") ? optionValue(read, "--replace") || "{}" : "");
  if (placeholder)
    return fewOf(lines).map((line) => ({
      argv: argv.map((arg) => arg.replaceAll(placeholder, () => line)),
      stdin: UNKNOWN,
    }));
  const words = lines.flatMap((line) => line.split(/\s+/));
  const isOneEach = optionValue(read, "-n --max-args -L") === "1";
  return (isOneEach ? fewOf(words).map((word) => [word]) : [words]).map((more) => ({
    argv: [...argv, ...more],
    stdin: UNKNOWN,
  }));
}

function startedBySu(args: string[]): Started[] {
  const script = optionValue(readOptions(args, "-c --command -s --shell"), "-c --command");
  return script ? [{ script }] : [];
}

function isStream(path = ""): boolean {
  return /^\/dev\/(stdin|fd\/\d+)$/.test(path);
}

function startedByShell(args: string[], stdin: string): Started[] {
  const dashed = args.map((arg) => arg.replace(/^\+(?=[a-zA-Z]+$)/, "-"));
  const read = readOptions(dashed, "-o -O --rcfile --init-file", "operand");
  const [first, ...rest] = read.operands;
  if (hasOption(read, "-n --version --help")) return [];
  if (hasOption(read, "-c")) return [{ script: first ?? "", args: rest }];
  if (first === undefined || first === "-" || isStream(first) || hasOption(read, "-s"))
    return [{ script: stdin, args: [UNKNOWN, ...read.operands], stdin: UNKNOWN }];
  return [{ argv: [first.includes("/") ? first : `./${first}`, ...rest] }];
}

function startedByTrap(args: string[]): Started[] {
  const [script, signal] = readOptions(args, "", "operand").operands;
  return script && signal && script !== "-" ? [{ script, when: "on exit" }] : [];
}

function startedByFind(args: string[]): Started[] {
  const found = `${findRoots(args)[0]}/${UNKNOWN}`;
  const started: string[][] = [];
  let argv: string[] | null = null;
  for (const arg of args) {
    if (argv && (arg === ";" || arg === "+")) argv = null;
    else if (argv) argv.push(arg === "{}" ? found : arg.replaceAll("{}", UNKNOWN));
    else if (/^-(exec|ok)(dir)?$/.test(arg)) {
      argv = [];
      started.push(argv);
    }
  }
  return started.map((command) => ({ argv: command }));
}
