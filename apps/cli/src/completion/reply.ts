import { firstLine, inert } from "@shonin/core/text/clean";
import type { BuildProgram } from "../commands.ts";
import { type Candidate, candidatesFor } from "./candidates.ts";
import { findPosition } from "./position.ts";
import type { Shell } from "./scripts.ts";

/** `files`, `folders`, or `words` and then a line for each: the value, and its description after a tab. */
export async function reply(shell: Shell, given: string[], buildProgram: BuildProgram): Promise<string[]> {
  const words = shell === "bash" ? fromBash(given) : given;
  const before = words.slice(0, -1);
  const position = findPosition(await buildProgram(before), before, words.at(-1) ?? "");
  const found = await candidatesFor(position);
  if (typeof found === "string") return [found];
  return [
    "words",
    ...found.filter(({ value }) => value.startsWith(position.typed) && value === inert(value)).map(line),
  ];
}

function line({ value, description }: Candidate): string {
  return description ? `${value}\t${firstLine(description, 70).replaceAll("\t", " ")}` : value;
}

/** Bash leaves backslashes in, and makes three words of `a=b` and of `a:b`. */
function fromBash(given: string[]): string[] {
  const isBreak = (word: string | undefined): boolean => word === "=" || word === ":";
  const words: string[] = [];
  for (const [index, word] of given.entries()) {
    const isJoined = isBreak(word) || isBreak(given[index - 1]);
    words.push((isJoined ? (words.pop() ?? "") : "") + word.replace(/\\(.)/g, "$1"));
  }
  return words;
}
