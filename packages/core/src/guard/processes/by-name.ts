import type { Ancestor } from "../ancestry.ts";
import { programOf, UNKNOWN } from "../command.ts";
import { hasOption, optionValue, type ReadOptions, readOptions } from "../options.ts";
import { hasMark, namedBy, parentOf, type World } from "./marks.ts";
import { type MatchOptions, matches } from "./pattern.ts";

/** An ancestor that a command selects, and the end of the sentence that says how. */
export type Hit = { ancestor: Ancestor; how: string };

/** The kernel keeps this much of a name. */
const NAME_LENGTH = 15;
const PGREP_VALUED =
  `-d --delimiter -F --pidfile -g --pgroup -G --group -O --older -P --parent -q --queue -r --runstates
  -s --session -t --terminal -u --euid -U --uid --cgroup --env --ns --nslist --signal`.replace(/\s+/g, " ");
const NARROWING =
  "-g --pgroup -G --group -O --older -P --parent -r --runstates -s --session -t --terminal -u --euid -U --uid -n --newest -o --oldest";

export function readPgrep(args: readonly string[]): ReadOptions {
  return readOptions(args, PGREP_VALUED);
}

/** What pgrep and pkill select. A criterion that is not followed here, such as age, rules nobody out. */
export function selectLikePgrep(world: World, read: ReadOptions): Hit[] {
  if (hasOption(read, "-A --ignore-ancestors -F --pidfile -h --help -V --version")) return [];
  const isFull = hasOption(read, "-f --full --ful --fu");
  const options: MatchOptions = {
    syntax: "extended",
    ignoresCase: hasOption(read, "-i --ignore-case"),
    isWhole: hasOption(read, "-x --exact"),
  };
  const isInverse = hasOption(read, "-v --inverse");
  const everyone = hasOption(read, NARROWING) ? "it selects every such process" : null;
  return world.ancestry.flatMap((ancestor) => {
    const texts = isFull ? [ancestor.commandLine.replaceAll("\n", " ")] : namesOf(ancestor);
    const byPattern =
      read.operands.length === 0
        ? everyone
        : howMatched(world, read.operands, texts, options, isFull ? "command line" : "name");
    const how = fitsCriteria(world, read, ancestor) ? byPattern : null;
    if (isInverse)
      return how?.includes("matches") ? [] : [{ ancestor, how: "it selects all that do not match" }];
    return how === null ? [] : [{ ancestor, how }];
  });
}

export function selectLikeKillall(world: World, read: ReadOptions): Hit[] {
  const user = optionValue(read, "-u --user");
  const isRegex = hasOption(read, "-r --regexp -m");
  const candidates = world.ancestry.filter((ancestor) => user === undefined || mayBelongTo(ancestor, user));
  if (read.operands.length > 0)
    return selectByName(
      { ...world, ancestry: candidates },
      read.operands,
      isRegex,
      hasOption(read, "-I --ignore-case"),
    );
  return user === undefined
    ? []
    : candidates.map((ancestor) => ({ ancestor, how: "it selects all of that user's processes" }));
}

export function selectByName(
  world: World,
  names: readonly string[],
  isRegex = false,
  ignoresCase = false,
): Hit[] {
  const options: MatchOptions = { syntax: isRegex ? "extended" : "fixed", isWhole: !isRegex, ignoresCase };
  const patterns = isRegex ? names : names.map((name) => programOf([name]).slice(0, NAME_LENGTH));
  return world.ancestry.flatMap((ancestor) => {
    const how = howMatched(world, patterns, namesOf(ancestor), options, "name");
    return how === null ? [] : [{ ancestor, how }];
  });
}

function howMatched(
  world: World,
  patterns: readonly string[],
  texts: string[],
  options: MatchOptions,
  subject: string,
): string | null {
  for (const pattern of patterns) {
    for (const text of texts) {
      const isMatch = matches(world, pattern, text, options);
      if (isMatch === null) return "its pattern is too intricate to check";
      if (isMatch && pattern.includes(UNKNOWN)) return "what it selects is not spelt out";
      if (isMatch) return `the pattern matches its ${subject}`;
    }
  }
  return null;
}

/** Node 24 calls itself MainThread on Linux, while `pidof` and macOS go by the first argument. */
function namesOf({ name, commandLine }: Ancestor): string[] {
  return [...new Set([name, programOf(commandLine.split(" ", 1))].map((each) => each.slice(0, NAME_LENGTH)))];
}

function fitsCriteria(world: World, read: ReadOptions, ancestor: Ancestor): boolean {
  const user = optionValue(read, "-u --euid -U --uid");
  const parents = optionValue(read, "-P --parent");
  const group = optionValue(read, "-g --pgroup -s --session");
  if (user !== undefined && !mayBelongTo(ancestor, user)) return false;
  if (parents !== undefined && !namedBy(world, parents).some((each) => each === parentOf(world, ancestor)))
    return false;
  if (group === undefined) return true;
  return (group === "0" && ancestor.role === "shell") || namedBy(world, group, "group").includes(ancestor);
}

function mayBelongTo({ users }: Ancestor, wanted: string): boolean {
  return (
    users.length === 0 ||
    wanted.includes(UNKNOWN) ||
    hasMark(wanted) ||
    wanted.split(",").some((user) => users.includes(user))
  );
}
