// The guard follows pids through a script as characters: each ancestor's pid is one Unicode noncharacter,
// so it travels through variables, pipes and quoting by the same rules as any other text.
import type { Ancestor } from "../ancestry.ts";
import { UNKNOWN } from "../command.ts";

/** The processes that matter, and how many more steps of pattern matching one command may cost. */
export type World = { ancestry: readonly Ancestor[]; steps: number };

const FIRST = 0xfdd0;
const MOST = 30;
const MARKS = /[\ufdd0-\ufdee]/g;

export const SHELL_MARK: string = String.fromCharCode(FIRST);

export function worldOf(ancestry: readonly Ancestor[]): World {
  return { ancestry, steps: 3_000_000 };
}

export function markOf({ ancestry }: World, ancestor: Ancestor | undefined): string {
  if (!ancestor) return UNKNOWN;
  return ancestor.role === "shell"
    ? SHELL_MARK
    : String.fromCharCode(FIRST + Math.min(ancestry.indexOf(ancestor) + 1, MOST));
}

export function hasMark(text: string): boolean {
  return text.search(MARKS) !== -1;
}

export function marksIn(text: string): string[] {
  return [...new Set(text.match(MARKS))];
}

export function replaceMarks(text: string, replace: (mark: string) => string): string {
  return text.replace(MARKS, replace);
}

/** What is known of text that went through something that is not followed: which pids it may still hold. */
export function blur(text: string): string {
  return marksIn(text).join("") + UNKNOWN;
}

/** A command's output that lists these lines among those of other processes. */
export function listing(lines: string[]): string {
  return [...lines, UNKNOWN].join("\n");
}

/** The ancestors that a pid, or a list of pids, names by mark or by number. */
export function namedBy(world: World, pids: string, field: "pid" | "group" = "pid"): Ancestor[] {
  const numbers = pids
    .split(/[\s,]+/)
    .filter((word) => /^\+?\d+$/.test(word))
    .map(Number);
  return world.ancestry.filter(
    (each) => pids.includes(markOf(world, each)) || numbers.includes(each[field] ?? -1),
  );
}

export function parentOf({ ancestry }: World, child: Ancestor): Ancestor | undefined {
  return ancestry.slice(ancestry.indexOf(child) + 1).find(({ role }) => role !== "shell");
}
