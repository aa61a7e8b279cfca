import { parse } from "smol-toml";

const mostCandidates = 50;

/**
 * The line, from 1, on which a valid TOML document defines a key, or else its nearest parent.
 * The parser keeps no positions, so this finds the last mention above which the key is still undefined.
 */
export function lineOfKey(lines: string[], path: string[]): number {
  const key = path.at(-1);
  if (key === undefined) return 1;
  const index = lines
    .flatMap((line, at) => (line.includes(key) && !line.trimStart().startsWith("#") ? [at] : []))
    .slice(0, mostCandidates)
    .findLast((at) => isUndefinedIn(lines.slice(0, at), path));
  const isListIndex = path.length > 1 && /^\d+$/.test(key);
  return index === undefined || isListIndex ? lineOfKey(lines, path.slice(0, -1)) : index + 1;
}

function isUndefinedIn(lines: string[], path: string[]): boolean {
  let value: unknown;
  try {
    value = parse(lines.join("\n"));
  } catch {
    // The cut fell inside a value that spans lines, where no key starts.
    return false;
  }
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return true;
    value = (value as Record<string, unknown>)[key];
  }
  return false;
}
