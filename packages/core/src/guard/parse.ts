// unbash's tree changes with each major version, so only this file and project/test-arguments.ts know it.
import {
  type Assignment,
  type Command,
  type For,
  forEachChild,
  type Pipeline,
  parse,
  type Redirection,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";
import { byteLength } from "../text/cut.ts";
import { programOf, type SimpleCommand, UNKNOWN } from "./command.ts";
import { resolvePath } from "./paths.ts";
import { applyBuiltin, lookUp, type Scope, startScope, subshellOf } from "./scope.ts";
import { startedBy } from "./wrappers.ts";

export type ParsedShell =
  /** After a syntax error, `commands` holds those that could still be made out. */
  { commands: SimpleCommand[]; syntaxError: string | null } | { pastLimit: string };

type Walk = {
  found: { commands: SimpleCommand[]; syntaxError: string | null; functions: Set<string>; work: number };
  source: string;
  scope: Scope;
  depth: number;
  stdin: string;
  wrapper: SimpleCommand | null;
};

const MAX_BYTES = 256 * 1024;
const MAX_DEPTH = 64;
/** Variables, loops and `eval` can multiply a short script, so the text and nodes read are counted too. */
const MAX_WORK = 8 * MAX_BYTES;
const MAX_LOOP_VALUES = 8;
const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;
const BLOCKS = new Set(["BraceGroup", "If", "While", "Case", "Select", "ArithmeticFor"]);

class LimitError extends Error {}

/** Every simple command that a script would run, each wrapper before the command that it starts. */
export function parseShell(script: string, cwd: string): ParsedShell {
  if (script.length > MAX_BYTES || byteLength(script) > MAX_BYTES)
    return { pastLimit: `is longer than ${MAX_BYTES / 1024} KiB` };
  const found: Walk["found"] = { commands: [], syntaxError: null, functions: new Set(), work: 0 };
  try {
    visitScript(script, {
      found,
      source: script,
      scope: startScope(cwd),
      depth: 0,
      stdin: UNKNOWN,
      wrapper: null,
    });
    return { commands: found.commands, syntaxError: found.syntaxError };
  } catch (error) {
    if (error instanceof LimitError) return { pastLimit: error.message };
    // A long arithmetic chain is a deep tree with no nesting to count, and can use up the stack.
    if (error instanceof RangeError) return { pastLimit: TOO_DEEP };
    throw error;
  }
}

function visitScript(source: string, walk: Walk): void {
  spend(walk, source.length);
  visit(parse(source), { ...walk, source });
}

function visit(node: SyntaxNode, walk: Walk): void {
  spend(walk, 1);
  switch (node.type) {
    case "Command":
      visitCommand(node, walk);
      break;
    case "Pipeline":
      visitPipeline(node, walk);
      break;
    case "For":
      visitLoop(node, deeper(walk));
      break;
    case "Script":
      walk.found.syntaxError ??= node.errors?.[0]?.message ?? null;
      visitChildren(node, { ...walk, source: node.source ?? walk.source });
      break;
    case "Redirected":
      walk.found.commands.push(describe(node, [], walk));
      visitChildren(node, { ...walk, stdin: stdinOf(node.redirects, walk) });
      break;
    case "Function":
      walk.found.functions.add(node.name.value);
      visitChildren(node, inSubshell(walk));
      break;
    case "Subshell":
    case "CommandExpansion":
    case "ProcessSubstitution":
    case "ArithmeticCommandExpansion":
      visitChildren(node, inSubshell(deeper(walk)));
      break;
    default:
      visitChildren(node, BLOCKS.has(node.type) ? deeper(walk) : walk);
  }
}

function visitChildren(node: SyntaxNode, walk: Walk): void {
  forEachChild(node, (child) => visit(child, walk));
}

function visitCommand(node: Command, walk: Walk): void {
  visitChildren(node, walk);
  const command = describe(node, argvOf(node, walk), walk);
  follow(command, { ...walk, stdin: stdinOf(node.redirects, walk) });
  for (const word of node.name ? node.args : node.prefix) if (word.type === "Assignment") assign(word, walk);
  applyBuiltin(walk.scope, command.argv);
}

function follow(command: SimpleCommand, walk: Walk): void {
  // Any word may be resolved against the working folder, which a run of `cd` can make very long.
  spend(walk, (command.argv.length + command.redirects.length) * Math.max(1, command.cwd.length - 256));
  walk.found.commands.push(command);
  for (const started of startedBy(command.argv, walk.stdin)) {
    const inner = { ...deeper(walk), wrapper: command };
    if ("argv" in started) {
      const cwd = resolvePath(command.cwd, started.cwd ?? ".");
      follow(
        { ...command, argv: started.argv, cwd, redirects: [], isFunction: false, wrapper: command },
        inner,
      );
      continue;
    }
    const scope = started.inSameShell ? walk.scope : subshellOf(walk.scope);
    scope.variables.set("PWD", command.cwd);
    visitScript(started.script, { ...inner, scope, stdin: UNKNOWN });
  }
}

function visitPipeline(node: Pipeline, walk: Walk): void {
  let stdin = walk.stdin;
  for (const stage of node.commands) {
    const stageWalk = { ...(node.commands.length > 1 ? inSubshell(walk) : walk), stdin };
    visit(stage, stageWalk);
    stdin = stage.type === "Command" ? outputOf(stage, stageWalk) : UNKNOWN;
  }
}

function visitLoop(node: For, walk: Walk): void {
  const words = node.wordlist ?? [];
  for (const word of words) visit(word, walk);
  const values = words.flatMap((word) => fieldsOf(word, walk));
  for (const value of values.length > 0 && values.length <= MAX_LOOP_VALUES ? values : [UNKNOWN]) {
    spend(walk, node.end - node.pos);
    walk.scope.variables.set(node.name.value, value);
    visit(node.body, walk);
  }
}

function describe(
  node: { pos: number; end: number; redirects: readonly Redirection[] },
  argv: string[],
  walk: Walk,
): SimpleCommand {
  return {
    argv,
    text: walk.source.slice(node.pos, node.end),
    cwd: lookUp(walk.scope, "PWD"),
    redirects: node.redirects.flatMap((redirect) => fileWrittenBy(redirect, walk)),
    isFunction: walk.found.functions.has(argv[0] ?? ""),
    wrapper: walk.wrapper,
  };
}

function fileWrittenBy(redirect: Redirection, walk: Walk): string[] {
  if (redirect.type !== "Redirect" || !redirect.target || !redirect.operator.includes(">")) return [];
  const target = textOf(redirect.target, walk);
  return redirect.operator === ">&" && /^(\d+-?|-)$/.test(target) ? [] : [target];
}

function stdinOf(redirects: readonly Redirection[], walk: Walk): string {
  const input = redirects.findLast((redirect) => redirect.operator.startsWith("<"));
  if (!input) return walk.stdin;
  if (input.type === "HereDoc") return input.body.parts ? joinParts(input.body.parts, walk) : input.body.text;
  return input.type === "HereString" && input.target ? textOf(input.target, walk) : UNKNOWN;
}

function outputOf(node: Command, walk: Walk): string {
  const argv = argvOf(node, walk);
  if (programOf(argv) === "echo") return argv.slice(1).join(" ");
  return programOf(argv) === "cat" && argv.length === 1 ? stdinOf(node.redirects, walk) : UNKNOWN;
}

function assign({ name, value, append, index }: Assignment, walk: Walk): void {
  walk.scope.variables.set(name, value.type === "Word" && !append && !index ? textOf(value, walk) : UNKNOWN);
}

function argvOf(node: Command, walk: Walk): string[] {
  const words = node.name ? [node.name, ...node.args] : [];
  return words.flatMap((word) => (word.type === "Word" ? fieldsOf(word, walk) : [word.text]));
}

function fieldsOf(word: Word, walk: Walk): string[] {
  const text = textOf(word, walk);
  return /^\$(\w+|\{\w+\})$/.test(word.text) ? text.split(/\s+/).filter(Boolean) : [text];
}

function textOf(word: Word, walk: Walk): string {
  return word.parts ? joinParts(word.parts, walk) : word.value;
}

function joinParts(parts: readonly WordPart[], walk: Walk): string {
  return parts.map((part) => spendOn(walk, textOfPart(part, walk))).join("");
}

function textOfPart(part: WordPart, walk: Walk): string {
  switch (part.type) {
    case "DoubleQuoted":
    case "LocaleString":
      return joinParts(part.parts, walk);
    case "SimpleExpansion":
      return lookUp(walk.scope, part.text.slice(1));
    case "ParameterExpansion": {
      if (part.prefix || part.index) return UNKNOWN;
      const value = lookUp(walk.scope, part.parameter);
      if (!part.operation) return value;
      const hasDefault = part.operation.type === "Default" && /[-=]/.test(part.operation.operator);
      if (!hasDefault) return UNKNOWN;
      return value === UNKNOWN ? textOf(part.operation.operand, walk) : value;
    }
    case "BraceExpansion":
    case "ExtendedGlob":
      return part.text;
    default:
      return "value" in part ? part.value : UNKNOWN;
  }
}

function inSubshell(walk: Walk): Walk {
  return { ...walk, scope: subshellOf(walk.scope) };
}

function deeper(walk: Walk): Walk {
  if (walk.depth >= MAX_DEPTH) throw new LimitError(TOO_DEEP);
  return { ...walk, depth: walk.depth + 1 };
}

function spendOn(walk: Walk, text: string): string {
  spend(walk, text.length);
  return text;
}

function spend(walk: Walk, work: number): void {
  walk.found.work += work;
  if (walk.found.work > MAX_WORK) throw new LimitError("expands to more than can be checked");
}
