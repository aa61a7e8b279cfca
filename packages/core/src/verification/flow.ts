import { type Command, type If, parse, type Statement, type SyntaxNode } from "unbash";
import { programOf } from "../guard/command.ts";
import { startedBy } from "../guard/wrappers.ts";
import type { Script, TracedCommand } from "./protection/trace.ts";
import type { Runner } from "./reports/report.ts";

/** A test command and the scripts that it starts, reduced to what decides which commands run, and its exit code. */
export type Flow = { text: string } & (
  | Call
  /** `starts` is a command whose scripts were followed, `shell` a script or subshell, which `exit` ends. */
  | { type: "starts" | "shell" | "loop" | "background"; parts: [Flow] }
  | { type: "and" | "or"; parts: [Flow, Flow] }
  | { type: "if"; parts: [condition: Flow, then: Flow, otherwise: Flow] }
  /** `all` runs every part and fails if one does, as a pipe does under pipefail. `case` runs one. */
  | { type: "pipe" | "all" | "case"; parts: Flow[] }
  /** `stops` is whether `set -e` is on at each part. */
  | { type: "sequence"; parts: Flow[]; stops: boolean[] }
);

export type Call = {
  type: "call";
  text: string;
  /** With what was passed on to its script. */
  argv: string[];
  cwd: string;
  runner: Runner | null;
  isRedirected: boolean;
  /** It may run any number of times: in a loop, under xargs, or as one of several scripts in no fixed order. */
  isRepeated: boolean;
};

type Shell = {
  source: string;
  /** The script's commands that no node has taken yet, by their text. */
  commands: Map<string, TracedCommand[]>;
  options: { errexit: boolean; pipefail: boolean };
  functions: Map<string, SyntaxNode>;
  passed: string[];
  isRepeated: boolean;
  isRedirected: boolean;
  /** The scripts and functions that are being expanded. */
  callers: unknown[];
  budget: { left: number };
};

/** Scripts that each call the next twice would double without end. */
const MAX_NODES = 2000;
const REPEATERS = /^(xargs|find|parallel|concurrently|lerna|nx|turbo)$/;

export function flowOf(root: Script): Flow {
  const outer = {
    passed: [],
    isRepeated: false,
    isRedirected: false,
    callers: [],
    budget: { left: MAX_NODES },
  };
  return readScript(root, outer, []);
}

export function callsIn(flow: Flow): Call[] {
  return flow.type === "call" ? [flow] : flow.parts.flatMap(callsIn);
}

function readScript(
  script: Script,
  outer: Omit<Shell, "source" | "commands" | "options" | "functions">,
  flags: string[],
): Flow {
  const { source } = script;
  const commands = new Map<string, TracedCommand[]>();
  const wrappers = new Set(
    script.commands.flatMap(({ wrapper, text }) => (wrapper?.text === text ? [wrapper.argv] : [])),
  );
  for (const command of script.commands.filter(({ argv }) => !wrappers.has(argv)))
    commands.set(command.text, [...(commands.get(command.text) ?? []), command]);
  const options = { errexit: false, pipefail: false };
  setOptions(options, [...flags, ...(/^#!.*/.exec(source)?.[0].split(" ") ?? [])]);
  const shell = {
    ...outer,
    source,
    commands,
    options,
    functions: new Map(),
    callers: [...outer.callers, script],
  };
  return { type: "shell", text: source, parts: [read(parse(source), shell)] };
}

function read(node: SyntaxNode, shell: Shell): Flow {
  const text = shell.source.slice(node.pos, node.end).trim();
  if (--shell.budget.left < 0) return opaque(text, shell);
  switch (node.type) {
    case "Command":
      return readCommand(node, text, shell);
    case "Script":
    case "CompoundList":
      return readSequence(node.commands, text, shell);
    case "Statement":
      return node.background
        ? { type: "background", text, parts: [read(node.command, shell)] }
        : read(node.command, shell);
    case "AndOr":
      return node.commands
        .map((command) => read(command, shell))
        .reduce((left, right, index) => ({
          type: node.operators[index - 1] === "&&" ? "and" : "or",
          text,
          parts: [left, right],
        }));
    case "Pipeline":
      return {
        type: shell.options.pipefail ? "all" : "pipe",
        text,
        parts: node.commands.map((stage) => read(stage, shell)),
      };
    case "Subshell":
      return { type: "shell", text, parts: [read(node.body, { ...shell, options: { ...shell.options } })] };
    case "BraceGroup":
      return read(node.body, shell);
    case "Redirected":
      return read(node.command, { ...shell, isRedirected: true });
    case "If":
      return readIf(node, text, shell);
    case "Case":
      return { type: "case", text, parts: node.items.map((item) => read(item.body, shell)) };
    case "For":
    case "ArithmeticFor":
      return { type: "loop", text, parts: [read(node.body, { ...shell, isRepeated: true })] };
    case "While": {
      const inner = { ...shell, isRepeated: true };
      const parts: [Flow, Flow] = [read(node.clause, inner), read(node.body, inner)];
      return { type: "loop", text, parts: [{ type: node.kind === "while" ? "and" : "or", text, parts }] };
    }
    case "Function":
      shell.functions.set(node.name.value, node.body);
      return { ...opaque(text, shell), argv: [":"] };
    default:
      return { ...opaque(text, shell), argv: ["test"] };
  }
}

function readSequence(statements: readonly Statement[], text: string, shell: Shell): Flow {
  const stops: boolean[] = [];
  const parts = statements.slice(0, MAX_NODES).map((statement) => {
    stops.push(shell.options.errexit);
    return read(statement, shell);
  });
  return { type: "sequence", text, parts, stops };
}

function readIf(node: If, text: string, shell: Shell): Flow {
  const branches = [node, ...node.elif].map(({ clause, then }) => {
    const [condition, body] = [read(clause, shell), read(then, shell)];
    return { condition, body, isNegated: condition.text.startsWith("! ") };
  });
  return branches.reduceRight<Flow>(
    (rest, { condition, body, isNegated }) => ({
      type: "if",
      text,
      parts: isNegated ? [condition, rest, body] : [condition, body, rest],
    }),
    node.else ? read(node.else, shell) : { type: "all", text, parts: [] },
  );
}

function readCommand(node: Command, text: string, shell: Shell): Flow {
  const waiting = shell.commands.get(shell.source.slice(node.pos, node.end)) ?? [];
  const command = waiting.length > 1 ? waiting.shift() : waiting[0];
  if (!command) return opaque(text, shell);
  const { argv, cwd, invocation, wrapper } = command;
  const inner = {
    ...shell,
    isRedirected: shell.isRedirected || command.redirects.length + (wrapper?.redirects.length ?? 0) > 0,
    isRepeated:
      shell.isRepeated ||
      invocation.keepsGoing ||
      [programOf(wrapper?.argv ?? []), ...argv].some((word) => REPEATERS.test(word)),
  };
  if (argv[0] === "set") setOptions(shell.options, argv);
  const body = readStarted(command, inner);
  if (body) return { type: "starts", text, parts: [body] };
  const { isRedirected, isRepeated } = inner;
  return {
    type: "call",
    text,
    argv: [...argv, ...shell.passed],
    cwd,
    runner: invocation.runner,
    isRedirected,
    isRepeated,
  };
}

function readStarted({ argv, text, invocation, started, wrapper }: TracedCommand, shell: Shell): Flow | null {
  const defined = shell.functions.get(argv[0] ?? "");
  if (defined)
    return shell.callers.includes(defined)
      ? null
      : read(defined, { ...shell, callers: [...shell.callers, defined] });

  const [inline] = startedBy(argv, "");
  if (inline && "script" in inline && inline.script && inline.when === undefined) {
    const options = { errexit: false, pipefail: false };
    setOptions(options, argv);
    return {
      type: "shell",
      text,
      parts: [read(parse(inline.script), { ...shell, source: inline.script, options })],
    };
  }

  const passed = argv.includes("--")
    ? argv.slice(argv.indexOf("--") + 1)
    : argv.slice(2).filter((arg) => arg.startsWith("-"));
  const parts = started
    .filter((script) => !shell.callers.includes(script))
    .map((script) =>
      readScript(script, { ...shell, passed: [...passed, ...shell.passed] }, wrapper?.argv ?? []),
    );
  if (parts.length === 0) return null;
  if (invocation.keepsGoing) return { type: "all", text, parts };
  return parts.reduce((left, right) => ({ type: "and", text, parts: [left, right] }));
}

function setOptions(options: Shell["options"], words: string[]): void {
  for (const [index, word] of words.entries()) {
    const isOn = (words[index - 1] ?? "").startsWith("-");
    if (/^[-+][a-z]*e[a-z]*$/.test(word)) options.errexit = word.startsWith("-");
    else if (word === "errexit" || word === "pipefail") options[word] = isOn;
  }
}

function opaque(text: string, { isRedirected, isRepeated }: Shell): Call {
  return { type: "call", text, argv: [text], cwd: "", runner: null, isRedirected, isRepeated };
}
