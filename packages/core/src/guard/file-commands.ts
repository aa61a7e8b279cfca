import { programOf } from "./command.ts";
import { hasOption, optionValue, readOptions } from "./options.ts";
import { findRoots } from "./wrappers.ts";

type Targets = (args: string[]) => string[];

const FILE_COMMANDS = new Map<string, Targets>([
  ...each("rm rmdir unlink tee dos2unix unix2dos", operands("")),
  ...each("mkdir mkfifo", operands("-m --mode")),
  ...each("gzip gunzip bzip2 bunzip2 xz unxz zstd", compressed),
  ...each("cp ln install", destination),
  ...each("sed gsed", (args) => editedInPlace(args, "-e --expression -f --file")),
  ["perl", (args) => editedInPlace(args, "-e -E")],
  ["touch", operands("-d --date -r --reference -t")],
  ["truncate", operands("-s --size -r --reference")],
  ["mv", (args) => [...operands("-t --target-directory")(args), ...destination(args)]],
  ["chmod", (args) => args.filter((arg) => !/^(-|[0-7]+$|[ugoa]*[-+=])/.test(arg))],
  ["dd", (args) => args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3))],
  ["find", (args) => (args.includes("-delete") ? findRoots(args) : [])],
  ["sort", (args) => given(args, "-o --output")],
  ["patch", (args) => [given(args, "-d --directory")[0] ?? "."]],
  ["split", (args) => [operands("-a -b -C -l -n")(args)[1] ?? "."]],
  ["zip", (args) => operands("")(args).slice(0, 1)],
  ["unzip", (args) => (args.some((arg) => /^-[lptZ]/.test(arg)) ? [] : [given(args, "-d")[0] ?? "."])],
  ["tar", archived],
]);

/** The paths that a file command changes, or null for any other program. */
export function filesChangedBy(argv: readonly string[]): string[] | null {
  return FILE_COMMANDS.get(programOf(argv))?.(argv.slice(1)) ?? null;
}

function each(programs: string, targets: Targets): [string, Targets][] {
  return programs.split(" ").map((program) => [program, targets]);
}

function operands(valued: string): Targets {
  return (args) => readOptions(args, valued).operands;
}

function given(args: string[], spellings: string): string[] {
  const value = optionValue(readOptions(args, spellings), spellings);
  return value === undefined ? [] : [value];
}

function destination(args: string[]): string[] {
  const read = readOptions(args, "-t --target-directory -m --mode");
  const last = read.operands.length > 1 ? read.operands.at(-1) : undefined;
  return [optionValue(read, "-t --target-directory") ?? last ?? "."];
}

function compressed(args: string[]): string[] {
  const read = readOptions(args, "");
  return hasOption(read, "-c --stdout -l --list -t --test") ? [] : read.operands;
}

function editedInPlace(args: string[], scriptOptions: string): string[] {
  // BSD sed takes `-i ''`, and `-i.bak` must not be read as a bundle of options.
  const plain = args.filter((arg) => arg !== "").map((arg) => arg.replace(/^(-\w*i)[.~].*/, "$1"));
  const read = readOptions(plain, `${scriptOptions} -M -I`);
  if (!hasOption(read, "-i --in-place")) return [];
  return read.operands.slice(hasOption(read, scriptOptions) ? 0 : 1);
}

function archived([mode = "", ...rest]: string[]): string[] {
  const read = readOptions([mode.startsWith("-") ? mode : `-${mode}`, ...rest], "-f --file -C --directory");
  if (hasOption(read, "-t --list -O --to-stdout")) return [];
  return [optionValue(read, hasOption(read, "-x --extract") ? "-C --directory" : "-f --file") ?? "."];
}
