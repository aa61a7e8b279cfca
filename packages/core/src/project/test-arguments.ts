import { type AndOr, type Command, type Pipeline, parse, type SyntaxNode } from "unbash";
import { programOf } from "../guard/command.ts";
import { shellWord } from "../text/shell-word.ts";

/** They end a script, as in `make test || exit 1`, and arguments mean nothing to them. */
const ENDINGS = /^(exit|true|false|:|wait)$/;
/** They feed the runner, filter its output or report its failure. */
const PLUMBING = /^(awk|cat|echo|find|git|grep|head|ls|printf|sed|sort|tail|tee|yes)$/;
/** They keep flags for themselves, up to a `--`. */
const SCRIPT_RUNNERS = /^(npm|composer)$/;
const SHELLS = /^(ba|da|k|z)?sh$/;

/** The script with `args`, quoted, on its last command: in a pipeline, the one that runs the tests. */
export function withTestArguments(
  script: string,
  args: readonly string[],
): { script: string } | { error: string } {
  if (args.length === 0) return { script };
  const tree = parse(script);
  const commands = lastCommands(tree);
  const [syntaxError] = tree.errors ?? [];
  if (syntaxError) return { error: `it has a syntax error (${syntaxError.message})` };
  if (commands.length === 0) return { error: "it ends in no command that takes any" };
  if (commands.some(isInlineScript)) return { error: "it ends in a `sh -c` script that would drop them" };
  return { script: commands.reduceRight((text, command) => append(text, command, args), script) };
}

/** One for each branch, in the order of the source. */
function lastCommands(node: SyntaxNode): Command[] {
  switch (node.type) {
    case "Command":
      return node.name && !ENDINGS.test(nameOf(node)) ? [node] : [];
    case "Script":
    case "CompoundList":
      return node.commands.map(lastCommands).findLast((found) => found.length > 0) ?? [];
    case "AndOr":
      return lastOfChain(node);
    case "Pipeline":
      return runnerOfPipeline(node);
    case "Statement":
    case "Redirected":
      return lastCommands(node.command);
    case "Subshell":
    case "BraceGroup":
    case "For":
    case "While":
      return lastCommands(node.body);
    case "If":
      return [node.then, ...node.elif.map((branch) => branch.then), node.else].flatMap((branch) =>
        branch ? lastCommands(branch) : [],
      );
    case "Case":
      return node.items.flatMap((item) => lastCommands(item.body));
    default:
      return [];
  }
}

function lastOfChain({ commands, operators }: AndOr): Command[] {
  const isCandidate = (found: Command[], index: number): boolean =>
    operators[index - 1] === "||" ? hasRunner(found) : found.length > 0;
  return commands.map(lastCommands).findLast(isCandidate) ?? [];
}

function runnerOfPipeline({ commands }: Pipeline): Command[] {
  const stages = commands.map(lastCommands);
  return stages.find(hasRunner) ?? stages[0] ?? [];
}

function hasRunner(commands: Command[]): boolean {
  return commands.some((command) => !PLUMBING.test(nameOf(command)));
}

function isInlineScript(command: Command): boolean {
  const words = wordsOf(command);
  const flag = words.findIndex(
    (word, index) => /^-[a-z]*c$/.test(word) && SHELLS.test(programOf(words.slice(index - 1, index))),
  );
  // The first word after the script is its $0, so only one that already has a name passes arguments on.
  return flag !== -1 && words.length <= flag + 2;
}

function append(script: string, command: Command, args: readonly string[]): string {
  const words = wordsOf(command);
  const runner = words.findIndex((word) => SCRIPT_RUNNERS.test(programOf([word])));
  const separator = runner !== -1 && !words.includes("--", runner) ? ["--"] : [];
  const { end } = command.args.at(-1) ?? command.name ?? command;
  return `${script.slice(0, end)} ${[...separator, ...args.map(quote)].join(" ")}${script.slice(end)}`;
}

function wordsOf({ name, args }: Command): string[] {
  return [name?.value ?? "", ...args.map((word) => (word.type === "Word" ? word.value : word.text))];
}

function nameOf(command: Command): string {
  return programOf(wordsOf(command));
}

/** A bare number before a redirection would be read as its descriptor. */
function quote(word: string): string {
  return /^(?!\d+$)[\w@%+=:,./-]+$/.test(word) ? word : shellWord(word);
}
