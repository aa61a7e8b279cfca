import { programOf, UNKNOWN } from "./command.ts";
import { hasOption, optionValue, readOptions } from "./options.ts";

/** What a wrapper starts: a command, or a script that a new shell or the present one reads. */
export type Started = { argv: string[]; cwd?: string } | { script: string; inSameShell?: true };

const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh"]);

/** Programs that run their operands, each with its options that take a value. */
const PREFIXES = new Map(
  Object.entries({
    builtin: "",
    command: "",
    doas: "-u -C",
    env: "-u --unset -C --chdir -S --split-string",
    exec: "-a",
    gtimeout: "-k --kill-after -s --signal",
    ionice: "-c --class -n --classdata",
    nice: "-n --adjustment",
    nohup: "",
    setsid: "",
    stdbuf: "-i -o -e",
    sudo: "-u --user -g --group -C -D --chdir -h -p -R -T -U",
    time: "-f --format -o --output",
    timeout: "-k --kill-after -s --signal",
    xargs: "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars",
  }),
);

/** `stdin` is the text fed to the command, where the script spells it out. */
export function startedBy(argv: readonly string[], stdin: string): Started[] {
  const program = programOf(argv);
  const args = argv.slice(1);
  if (SHELLS.has(program)) return startedByShell(args, stdin);
  if (program === "eval") return [{ script: args.join(" "), inSameShell: true }];
  if (program === "trap") return startedByTrap(args);
  if (program === "find") return startedByFind(args);
  return startedByPrefix(program, args);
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

function startedByPrefix(program: string, args: string[]): Started[] {
  const valued = PREFIXES.get(program);
  if (valued === undefined) return [];
  const read = readOptions(args, valued, "operand");
  if (program === "command" && hasOption(read, "-v -V")) return [];
  const split = program === "env" ? optionValue(read, "-S --split-string") : undefined;
  if (split) return [{ script: [split, ...read.operands].join(" ") }];

  const operands = read.operands.slice(program.endsWith("timeout") ? 1 : 0);
  const start = operands.findIndex((operand) => !/^(\w+=|-$)/.test(operand));
  if (start === -1) return [];
  const argv = operands.slice(start);
  if (program === "env") return [{ argv, cwd: optionValue(read, "-C --chdir") }];
  if (program !== "xargs") return [{ argv }];
  const placeholder = optionValue(read, "-I -J");
  return [
    { argv: placeholder ? argv.map((arg) => arg.replaceAll(placeholder, UNKNOWN)) : [...argv, UNKNOWN] },
  ];
}

function startedByShell(args: string[], stdin: string): Started[] {
  const dashed = args.map((arg) => arg.replace(/^\+(?=[a-zA-Z]+$)/, "-"));
  const read = readOptions(dashed, "-o -O --rcfile --init-file", "operand");
  const [first, ...rest] = read.operands;
  if (hasOption(read, "-n --version --help")) return [];
  if (hasOption(read, "-c")) return [{ script: first ?? "" }];
  if (first === undefined || first === "-" || hasOption(read, "-s")) return [{ script: stdin }];
  return [{ argv: [first.includes("/") ? first : `./${first}`, ...rest] }];
}

function startedByTrap(args: string[]): Started[] {
  const [script, signal] = readOptions(args, "", "operand").operands;
  return script && signal && script !== "-" ? [{ script }] : [];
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
