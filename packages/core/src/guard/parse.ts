// unbash's tree changes with each major version, so only this file, walk.ts, words.ts,
// project/test-arguments.ts and verification/flow.ts know it.
import {
  type Command,
  type For,
  forEachChild,
  type Pipeline,
  parse,
  type Redirected,
  type SyntaxNode,
  type While,
} from "unbash";
import { byteLength } from "../text/cut.ts";
import type { Ancestor } from "./ancestry.ts";
import { type SimpleCommand, UNKNOWN } from "./command.ts";
import { resolvePath } from "./paths.ts";
import { blur, hasMark, markOf, worldOf } from "./processes/marks.ts";
import { outputOf } from "./processes/output.ts";
import { applyBuiltin, BREAK, lookUp, startScope, subshellOf } from "./scope.ts";
import { deeper, type Found, inSubshell, LimitError, MAX_BYTES, spend, TOO_DEEP, type Walk } from "./walk.ts";
import { assign, fieldsOf, filesWrittenBy, readFile, stdinOf } from "./words.ts";
import { fewOf, type Started, startedBy } from "./wrappers.ts";

export type ParsedShell =
  /** After a syntax error, `commands` holds those that could still be made out. */
  { commands: SimpleCommand[]; syntaxError: string | null } | { pastLimit: string };

const BLOCKS = new Set(["BraceGroup", "Select", "ArithmeticFor"]);

/** Every simple command that a script would run, each wrapper before the command that it starts. */
export function parseShell(script: string, cwd: string, ancestry: readonly Ancestor[] = []): ParsedShell {
  if (script.length > MAX_BYTES || byteLength(script) > MAX_BYTES)
    return { pastLimit: `is longer than ${MAX_BYTES / 1024} KiB` };
  const world = worldOf(ancestry);
  const found: Found = {
    world,
    commands: [],
    syntaxError: null,
    functions: new Map(),
    outputs: new Map(),
    files: new Map(),
    traps: [],
    work: 0,
  };
  const scope = startScope(
    cwd,
    markOf(
      world,
      ancestry.find(({ role }) => role !== "shell"),
    ),
  );
  try {
    visitScript(script, {
      found,
      source: script,
      scope,
      depth: 0,
      stdin: UNKNOWN,
      wrapper: null,
      calls: [],
      isDormant: false,
      isOptional: false,
    });
    for (const trap of found.traps) visitScript(trap.script, trap.walk);
    return { commands: found.commands, syntaxError: found.syntaxError };
  } catch (error) {
    if (error instanceof LimitError) return { pastLimit: error.message };
    // A long arithmetic chain is a deep tree with no nesting to count, and can use up the stack.
    if (error instanceof RangeError) return { pastLimit: TOO_DEEP };
    throw error;
  }
}

/** The arguments of each command in a setting, such as `test` or an entry of `allow`. */
export function prefixesIn(script: string): string[][] {
  const parsed = parseShell(script, UNKNOWN);
  const commands = "commands" in parsed ? parsed.commands : [];
  return commands.map((command) => command.argv).filter((argv) => argv.length > 0);
}

// Each of the visitors gives what its node would print.

function visitScript(source: string, walk: Walk): string {
  spend(walk, source.length);
  return visit(parse(source), { ...walk, source });
}

function visit(node: SyntaxNode, walk: Walk): string {
  spend(walk, 1);
  switch (node.type) {
    case "Command":
      return visitCommand(node, walk);
    case "Pipeline":
      return visitPipeline(node, walk);
    case "For":
      return visitFor(node, deeper(walk));
    case "While":
      return visitWhile(node, deeper(walk));
    case "Redirected":
      return visitRedirected(node, walk);
    case "Script":
      walk.found.syntaxError ??= node.errors?.[0]?.message ?? null;
      return visitChildren(node, { ...walk, source: node.source ?? walk.source });
    case "Function":
      walk.found.functions.set(node.name.value, { node, source: walk.source });
      visitChildren(node, { ...inSubshell(walk), isDormant: true, calls: [...walk.calls, node.name.value] });
      return "";
    case "If":
    case "Case":
      return visitChildren(node, { ...deeper(walk), isOptional: true });
    case "AndOr":
      return visitChildren(node, node.operators.includes("||") ? { ...walk, isOptional: true } : walk);
    case "Subshell":
      return visitChildren(node, inSubshell(deeper(walk)));
    case "CommandExpansion":
    case "ArithmeticCommandExpansion":
      walk.found.outputs.set(node, visitChildren(node, inSubshell(deeper(walk))));
      return "";
    case "ProcessSubstitution": {
      const path = `/dev/fd/${walk.found.files.size}`;
      walk.found.files.set(path, visitChildren(node, inSubshell(deeper(walk))));
      walk.found.outputs.set(node, path);
      return "";
    }
    default:
      return visitChildren(node, BLOCKS.has(node.type) ? deeper(walk) : walk);
  }
}

function visitChildren(node: SyntaxNode, walk: Walk): string {
  const printed: string[] = [];
  forEachChild(node, (child) => void printed.push(visit(child, walk)));
  return joinLines(printed);
}

function visitCommand(node: Command, walk: Walk): string {
  visitChildren(node, walk);
  const words = node.name ? [node.name, ...node.args] : [];
  const argv = words.flatMap((word) => (word.type === "Word" ? fieldsOf(word, walk) : [word.text]));
  const command = describe(node, argv, walk);
  // What is assigned in front of a command is in the environment of a shell that it starts.
  const exported = node.name && !command.isFunction && argv[0] !== "eval" ? inSubshell(walk) : walk;
  for (const word of node.prefix) if (word.type === "Assignment") assign(word, exported);
  const output = follow(command, exported);
  for (const word of node.args) if (word.type === "Assignment") assign(word, walk);
  applyBuiltin(walk.scope, argv, command.stdin);
  // `$(< file)` reads the file.
  return redirect(command, node.name || node.redirects.length === 0 ? output : command.stdin, walk);
}

function visitRedirected(node: Redirected, walk: Walk): string {
  for (const each of node.redirects) visit(each, walk);
  const command = describe(node, [], walk);
  walk.found.commands.push(command);
  return redirect(command, visit(node.command, { ...walk, stdin: command.stdin }), walk);
}

/** A file that gets an ancestor's pid is remembered. A script's own `$$` is how a server writes its pid file. */
function redirect({ redirects, cwd, text }: SimpleCommand, output: string, { found }: Walk): string {
  const paths = redirects.filter((path) => !path.startsWith("/dev/"));
  if (paths.length > 0 && hasMark(output) && !text.includes("$$"))
    for (const path of paths) found.files.set(resolvePath(cwd, path), output);
  return output;
}

function follow(command: SimpleCommand, walk: Walk): string {
  const { argv, cwd, stdin } = command;
  // Any word may be resolved against the working folder, which a run of `cd` can make very long.
  spend(walk, (argv.length + command.redirects.length) * Math.max(1, cwd.length - 256) + stdin.length / 16);
  walk.found.commands.push(command);
  if (argv.length === 0) return "";
  if (command.isFunction) return call(command, walk);

  const files = argv.slice(1).flatMap((arg) => readFile(arg, walk) ?? []);
  const isCatOfOthers = argv[0] === "cat" && argv.slice(1).some((arg) => !arg.startsWith("-"));
  const input = files.length > 0 ? files.join("\n") : isCatOfOthers ? UNKNOWN : stdin;
  const started = startedBy(argv, input);
  if (started.length > 0)
    return joinLines(started.map((each) => start(each, command, { ...deeper(walk), wrapper: command })));
  const output = outputOf(walk.found.world, argv, input);
  spend(walk, output.length / 16);
  return output;
}

function start(started: Started, wrapper: SimpleCommand, walk: Walk): string {
  if ("argv" in started) {
    const { argv, stdin = wrapper.stdin, variables = [] } = started;
    for (const [name, value] of variables) walk.scope.variables.set(name, value);
    const cwd = resolvePath(wrapper.cwd, started.cwd ?? ".");
    return follow({ ...wrapper, argv, cwd, stdin, redirects: [], isFunction: false, wrapper }, walk);
  }
  const { script, when, args, stdin = wrapper.stdin } = started;
  const scope = when === "now" ? walk.scope : subshellOf(walk.scope);
  if (when === "on exit") {
    walk.found.traps.push({ script, walk: { ...walk, scope } });
    return "";
  }
  scope.variables.set("PWD", wrapper.cwd);
  if (args) scope.variables.set("0", args[0] ?? UNKNOWN).set("@", args.slice(1).join(BREAK));
  return visitScript(script, { ...walk, scope, stdin });
}

function call({ argv: [name = "", ...args], stdin }: SimpleCommand, walk: Walk): string {
  const defined = walk.found.functions.get(name);
  if (!defined || walk.isDormant || walk.calls.includes(name)) return UNKNOWN;
  const outer = lookUp(walk.scope, "@");
  walk.scope.variables.set("@", args.join(BREAK));
  const output = visit(defined.node.body, {
    ...walk,
    source: defined.source,
    stdin,
    calls: [...walk.calls, name],
  });
  walk.scope.variables.set("@", outer);
  return output;
}

function visitPipeline({ commands }: Pipeline, walk: Walk): string {
  return commands.reduce(
    (stdin, stage) => visit(stage, { ...(commands.length > 1 ? inSubshell(walk) : walk), stdin }),
    walk.stdin,
  );
}

function visitFor(node: For, walk: Walk): string {
  for (const word of node.wordlist ?? []) visit(word, walk);
  const values =
    node.wordlist?.flatMap((word) => fieldsOf(word, walk)) ?? lookUp(walk.scope, "@").split(BREAK);
  const printed = fewOf(values).map((value) => {
    spend(walk, node.end - node.pos);
    walk.scope.variables.set(node.name.value, value);
    return visit(node.body, walk);
  });
  return joinLines(printed);
}

function visitWhile(node: While, walk: Walk): string {
  const lines = walk.stdin.split("\n").filter(Boolean);
  const printed = fewOf(lines.map((line) => (hasMark(line) ? blur(line) : line))).map((stdin) => {
    spend(walk, node.end - node.pos);
    return visitChildren(node, { ...walk, stdin });
  });
  return joinLines(printed);
}

function describe(node: Command | Redirected, argv: string[], walk: Walk): SimpleCommand {
  return {
    argv,
    text: walk.source.slice(node.pos, node.end),
    cwd: lookUp(walk.scope, "PWD"),
    stdin: stdinOf(node.redirects, walk),
    redirects: filesWrittenBy(node.redirects, walk),
    isFunction: walk.found.functions.has(argv[0] ?? ""),
    isDormant: walk.isDormant,
    wrapper: walk.wrapper,
  };
}

/** As a substitution gives it, without the last newline. */
function joinLines(printed: string[]): string {
  return printed
    .filter(Boolean)
    .map((text) => (text.endsWith("\n") ? text.slice(0, -1) : text))
    .join("\n");
}
