import { programOf, UNKNOWN } from "../command.ts";
import { hasOption, readOptions } from "../options.ts";
import { type Hit, readPgrep, selectByName, selectLikePgrep } from "./by-name.ts";
import { awkOutput, grepOutput, markedLines } from "./filters.ts";
import { blur, hasMark, listing, markOf, type World } from "./marks.ts";
import { lsofOutput, selectByPort, socketTable } from "./ports.ts";
import { psOutput } from "./ps.ts";

/** These print nothing, so a pid that is fed to one goes no further. */
const SILENT = new Set(
  ": [ cd declare export false kill local mapfile read readarray set shift sleep test true".split(" "),
);

/** What a command would print, as far as that is text in the script or an ancestor's pid. */
export function outputOf(world: World, argv: readonly string[], stdin: string): string {
  const program = programOf(argv);
  const args = argv.slice(1);
  const pids = (hits: Hit[]): string => listing(hits.map(({ ancestor }) => markOf(world, ancestor)));
  switch (program) {
    case "echo":
      return echoOutput(args);
    case "printf":
      return printfOutput(args);
    case "cat":
    case "tee":
      return stdin;
    case "pgrep":
      return pgrepOutput(world, args);
    case "pidof":
      return pids(selectByName(world, readOptions(args, "-o -S").operands));
    case "ps":
      return psOutput(world, args);
    case "lsof":
      return lsofOutput(world, args);
    case "ss":
    case "netstat":
      return socketTable(world, args);
    case "fuser":
      return pids(selectByPort(world, args));
    case "wc":
      return UNKNOWN;
  }
  if (SILENT.has(program)) return "";
  if (!hasMark(stdin)) return UNKNOWN;
  if (/^([ef]?grep|rg)$/.test(program)) return grepOutput(world, program, args, stdin);
  if (/^[gmn]?awk$/.test(program)) return awkOutput(world, args, stdin);
  return listing(markedLines(stdin));
}

function pgrepOutput(world: World, args: string[]): string {
  const read = readPgrep(args);
  if (hasOption(read, "-c --count")) return UNKNOWN;
  return listing(
    selectLikePgrep(world, read).map(({ ancestor }) => {
      const mark = markOf(world, ancestor);
      if (hasOption(read, "-a --list-full")) return `${mark} ${ancestor.commandLine.replaceAll("\n", " ")}`;
      return hasOption(read, "-l --list-name") ? `${mark} ${ancestor.name}` : mark;
    }),
  );
}

function echoOutput(args: string[]): string {
  const [flags] = /^-[neE]+$/.exec(args[0] ?? "") ?? [];
  const text = args.slice(flags ? 1 : 0).join(" ");
  return flags?.includes("e") ? text.replaceAll("\\n", "\n") : text;
}

function printfOutput([format = "", ...values]: string[]): string {
  const pieces = format.replace(/\\[n0]/g, "\n").split(/%[sdb]/);
  if (
    format.startsWith("-") ||
    pieces.some((piece) => piece.includes("%")) ||
    format.length * values.length > 100_000
  )
    return blur(format + values.join(""));
  let text = "";
  let next = 0;
  do text += pieces.reduce((sofar, piece) => sofar + (values[next++] ?? "") + piece);
  while (pieces.length > 1 && next < values.length);
  return text;
}
