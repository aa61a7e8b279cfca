import type { Function as FunctionNode, SyntaxNode } from "unbash";
import type { SimpleCommand } from "./command.ts";
import type { World } from "./processes/marks.ts";
import { type Scope, subshellOf } from "./scope.ts";

/** Where the reading of a script stands. */
export type Walk = {
  found: Found;
  source: string;
  scope: Scope;
  depth: number;
  stdin: string;
  wrapper: SimpleCommand | null;
  /** The functions that are being called. */
  calls: readonly string[];
  isDormant: boolean;
  /** This part may not run, so what it assigns does not replace what a variable held. */
  isOptional: boolean;
};

/** What all parts of one reading share. */
export type Found = {
  world: World;
  commands: SimpleCommand[];
  syntaxError: string | null;
  functions: Map<string, { node: FunctionNode; source: string }>;
  /** What each substitution printed when it was last read. */
  outputs: Map<SyntaxNode, string>;
  /** What the script has written to files, by path. */
  files: Map<string, string>;
  /** Traps are read last, when the variables that they use are set. */
  traps: { script: string; walk: Walk }[];
  work: number;
};

export const MAX_BYTES: number = 256 * 1024;
const MAX_DEPTH = 64;
/** Variables, loops and `eval` can multiply a short script, so the text and nodes read are counted too. */
const MAX_WORK = 8 * MAX_BYTES;
export const TOO_DEEP: string = `is nested more than ${MAX_DEPTH} levels deep`;

export class LimitError extends Error {}

export function inSubshell(walk: Walk): Walk {
  return { ...walk, scope: subshellOf(walk.scope) };
}

export function deeper(walk: Walk): Walk {
  if (walk.depth >= MAX_DEPTH) throw new LimitError(TOO_DEEP);
  return { ...walk, depth: walk.depth + 1 };
}

export function spend(walk: Walk, work: number): void {
  walk.found.work += work;
  if (walk.found.work > MAX_WORK) throw new LimitError("expands to more than can be checked");
}
