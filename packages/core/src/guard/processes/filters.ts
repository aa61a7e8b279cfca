import { UNKNOWN } from "../command.ts";
import { hasOption, readOptions } from "../options.ts";
import { hasMark, listing, markOf, marksIn, replaceMarks, type World } from "./marks.ts";
import { type MatchOptions, matches } from "./pattern.ts";

const GREP_VALUED = "-e --regexp -f --file -m --max-count -A -B -C";
const AWK_CONDITION = /^(?:(!?)|\$(\w+) *(!?)~) *\/((?:\\.|[^\\/])*)\/$|^\$\w+ *== *"([^"]*)"$/;
/** Above any pid that a kernel hands out. */
const SPARE_PIDS = 5_000_000;

export function markedLines(text: string): string[] {
  return text.split("\n").filter(hasMark);
}

/** A line is dropped only where grep is sure to drop it. */
export function grepOutput(world: World, program: string, args: readonly string[], stdin: string): string {
  const read = readOptions(args, GREP_VALUED);
  if (hasOption(read, "-c --count -q --quiet -l")) return UNKNOWN;
  const rows = markedLines(stdin);
  const given = args.filter((_, index) => /^(-[a-zA-Z]*e|--regexp)$/.test(args[index - 1] ?? ""));
  const patterns = (given.length > 0 ? given : read.operands.slice(0, 1)).map((pattern) =>
    withPids(world, pattern),
  );
  if (patterns.length === 0 || hasOption(read, "-f --file -A -B -C")) return listing(rows);

  const isExtended = /^(egrep|rg)$/.test(program) || hasOption(read, "-E --extended-regexp -P --perl-regexp");
  const options: MatchOptions = {
    syntax:
      program === "fgrep" || hasOption(read, "-F --fixed-strings")
        ? "fixed"
        : isExtended
          ? "extended"
          : "basic",
    ignoresCase: hasOption(read, "-i --ignore-case"),
    isWhole: hasOption(read, "-x --line-regexp"),
  };
  const isInverse = hasOption(read, "-v --invert-match");
  const test = (pattern: string, row: string): boolean | null => {
    if (isInverse && pattern.includes(UNKNOWN)) return null;
    const isWord = hasOption(read, "-w --word-regexp") && /^\w+$/.test(pattern);
    const text = withPids(world, row);
    return isWord
      ? matches(world, `\\b${pattern}\\b`, text, { ...options, syntax: "basic" })
      : matches(world, pattern, text, options);
  };
  const kept = rows.filter((row) =>
    isInverse
      ? !patterns.some((pattern) => test(pattern, row))
      : patterns.some((pattern) => test(pattern, row) !== false),
  );
  return listing(hasOption(read, "-o --only-matching") ? kept.flatMap(marksIn) : kept);
}

/** Follows a program of one rule whose conditions are joined by `&&`. Any other keeps every line. */
export function awkOutput(world: World, args: readonly string[], stdin: string): string {
  const [program = ""] = readOptions(args, "-F -v -f").operands;
  const brace = program.includes("{") ? program.indexOf("{") : program.length;
  const [head, action] = [program.slice(0, brace), program.slice(brace).trim()];
  const isOneRule = !/[{}]/.test(action.slice(1, -1)) && !head.includes("||") && !/\bnext\b/.test(action);
  const conditions = isOneRule ? head.split("&&").map((condition) => condition.trim()) : [];
  const kept = markedLines(stdin).filter((row) =>
    conditions.every((each) => mayHold(world, each, withPids(world, row))),
  );
  return listing(/^\{ *print *\$[1-9]\d* *;? *\}$/.test(action) ? kept.flatMap(marksIn) : kept);
}

/** Which word is in which column is not known, so a test of one field may hold for any of them. */
function mayHold(world: World, condition: string, row: string): boolean {
  const [whole, not, field, fieldNot, pattern = "", text] = AWK_CONDITION.exec(condition) ?? [];
  if (whole === undefined || (fieldNot && field !== "0")) return true;
  if (text !== undefined) return text.includes(UNKNOWN) || row.split(" ").includes(text);
  const subjects = field === undefined || field === "0" ? [row] : row.split(" ");
  const results = subjects.map((subject) => matches(world, pattern, subject, { syntax: "extended" }));
  return not || fieldNot
    ? results[0] !== true || pattern.includes(UNKNOWN)
    : results.some((result) => result !== false);
}

function withPids(world: World, text: string): string {
  return replaceMarks(text, (mark) => {
    const pid = world.ancestry.find((ancestor) => markOf(world, ancestor) === mark)?.pid;
    return String(pid ?? SPARE_PIDS + mark.charCodeAt(0));
  });
}
