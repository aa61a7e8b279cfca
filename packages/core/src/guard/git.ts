import { programOf } from "./command.ts";
import { hasOption, optionValue, readOptions } from "./options.ts";

const GLOBAL_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env";
const READING = new Set(
  `blame cat-file check-ignore describe diff diff-tree for-each-ref grep help log ls-files ls-remote ls-tree
  merge-base rev-list rev-parse shortlog show show-ref status version`.split(/\s+/),
);

export function isGitPush(argv: readonly string[]): boolean {
  if (programOf(argv) !== "git") return false;
  const [subcommand, ...args] = readOptions(argv.slice(1), GLOBAL_OPTIONS, "operand").operands;
  if (subcommand === "subtree" || subcommand === "lfs") return args.includes("push");
  const isAlias = argv.some((arg) => arg.startsWith(`alias.${subcommand}=`) && /\bpush\b/.test(arg));
  return subcommand === "push" || subcommand === "send-pack" || isAlias;
}

/** The repository or file that a git command may change, relative to where it runs. */
export function pathsChangedByGit(argv: readonly string[]): string[] {
  const global = readOptions(argv.slice(1), GLOBAL_OPTIONS, "operand");
  const [subcommand, ...args] = global.operands;
  if (subcommand === undefined || READING.has(subcommand)) return [];
  const read = readOptions(args, "");
  if (subcommand === "config" && hasOption(read, "--global --system")) {
    const sets = read.operands.length > 1 && read.operands[0] !== "get";
    return sets || hasOption(read, "--unset --unset-all") ? ["~/.gitconfig"] : [];
  }
  const repository = optionValue(global, "--work-tree --git-dir -C") ?? ".";
  return [repository.replace(/(^|\/)\.git\/?$/, "$1.")];
}
