import { type AndOr, type Command, type Pipeline, parse, type Script, type SyntaxNode } from "unbash";
import { programOf } from "../guard/command.ts";
import { shellWord } from "../text/shell-word.ts";
import { invocationOf } from "../verification/protection/invocation.ts";

/** They end a script, as in `make test || exit 1`, and arguments mean nothing to them. */
const ENDINGS = /^(exit|true|false|:|wait)$/;
/** They feed the runner, filter its output or report its failure. */
const PLUMBING = /^(awk|cat|echo|find|git|grep|head|ls|printf|sed|sort|tail|tee|yes)$/;
/** They keep flags for themselves, up to a `--`. */
const SCRIPT_RUNNERS = /^(npm|composer|tox)$/;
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
  return { script: forSubfolders(script, tree, args) ?? appendToAll(script, commands, args) };
}

/** In `(cd a && …) && (cd b && …)`, paths from the repository's root choose the parts to run. */
function forSubfolders(
  script: string,
  { commands: [only, ...rest] }: Script,
  args: readonly string[],
): string | null {
  const chain = only?.command;
  if (!chain || rest.length > 0 || (chain.type === "AndOr" && chain.operators.includes("||"))) return null;
  const nodes = chain.type === "AndOr" && folderOf(chain) === null ? chain.commands : [chain];
  const parts = nodes.map((node) => ({ text: script.slice(node.pos, node.end), folder: folderOf(node) }));
  const owners = args.map((arg) =>
    parts.find(({ folder }) => folder !== null && `${fromRoot(arg)}/`.startsWith(`${folder}/`)),
  );
  if (!owners.some(Boolean)) return null;
  return parts
    .flatMap((part) => {
      const { text, folder } = part;
      if (folder === null) return text;
      if (!owners.includes(part)) return [];
      const own = args.flatMap((arg, index) =>
        owners[index] === part ? fromRoot(arg).slice(folder.length + 1) || [] : owners[index] ? [] : arg,
      );
      return own.length > 0 ? appendToAll(text, lastCommands(parse(text)), own) : text;
    })
    .join(" && ");
}

/** Where a leading `cd` goes. */
function folderOf(node: SyntaxNode | undefined): string | null {
  if (node?.type === "Subshell") return folderOf(node.body.commands[0]?.command);
  const first = node?.type === "AndOr" ? node.commands[0] : undefined;
  const [program, folder] = first?.type === "Command" ? wordsOf(first) : [];
  return program === "cd" && folder ? fromRoot(folder) : null;
}

function fromRoot(path: string): string {
  return path.replace(/^\.\/|\/$/g, "");
}

function appendToAll(script: string, commands: Command[], args: readonly string[]): string {
  return commands.reduceRight(
    (text, command) => forWorkspace(text, command, args) ?? append(text, command, args),
    script,
  );
}

/** Every other package would fail to find a test file, so its own is run: a manager finds it from any folder inside. */
function forWorkspace(script: string, command: Command, args: readonly string[]): string | null {
  const { packages, scripts } = invocationOf(wordsOf(command));
  const files = args.filter((arg) => /^[\w.@].*\/.*\.[cm]?[jt]sx?$/.test(arg));
  const isWorkspace = packages === "all" || packages.some((folder) => folder.startsWith("./"));
  if (!isWorkspace || scripts.join() !== "test" || files.length === 0 || command.prefix.length > 0)
    return null;
  const run = `${nameOf(command)} run test${nameOf(command) === "npm" ? " --" : ""}`;
  const others = args.filter((arg) => !files.includes(arg)).map(quote);
  const runs = files.map((file) => {
    const slash = file.lastIndexOf("/");
    return `(cd ${quote(file.slice(0, slash))} && ${[run, ...others, `"$PWD"${quote(file.slice(slash))}`].join(" ")})`;
  });
  const { end } = command.args.at(-1) ?? command;
  return `${script.slice(0, command.pos)}{ ${runs.join(" && ")}; }${script.slice(end)}`;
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
