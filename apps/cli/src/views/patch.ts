import { bold, cyan, dim, red } from "../terminal/style.ts";

/** Additions are not green: that colour means verified, and a patch may not be. */
export function patchLines(patch: string): string[] {
  if (patch === "") return [];
  let isInHunk = false;
  return patch
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((line) => {
      if (line.startsWith("diff ")) isInHunk = false;
      if (line.startsWith("@@")) isInHunk = true;
      if (!isInHunk) return bold(line);
      if (line.startsWith("@@")) return dim(line);
      if (line.startsWith("+")) return cyan(line);
      return line.startsWith("-") ? red(line) : line;
    });
}
