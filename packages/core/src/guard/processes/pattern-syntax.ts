import { UNKNOWN } from "../command.ts";

export type Syntax = "extended" | "basic" | "fixed";

export type Pattern =
  | { kind: "character"; test: RegExp | string }
  | { kind: "edge"; at: "start" | "end" | "word" }
  | { kind: "choice"; options: Pattern[][] }
  | { kind: "repeat"; pattern: Pattern; min: number; max: number };

/** The pattern is invalid, could backtrack without end, or uses what is not read here. */
export class Uncheckable extends Error {}

const ANY: Pattern = { kind: "character", test: /./s };
const ANYTHING: Pattern = { kind: "repeat", pattern: ANY, min: 0, max: Infinity };
const TOKEN = /\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\?\{\d*,?\d*\\?\}|\\.|./gs;
const LONGEST = 2000;
const CLASSES: Record<string, string> = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  blank: " \\t",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  xdigit: "0-9a-fA-F",
};

/** Reads a POSIX regular expression, with GNU's escapes. Text that the script does not spell out may be anything. */
export function parsePattern(source: string, syntax: Syntax, ignoresCase: boolean): Pattern {
  if (source.length > LONGEST) throw new Uncheckable();
  const literal = (character: string): Pattern =>
    character === UNKNOWN
      ? ANYTHING
      : { kind: "character", test: ignoresCase ? character.toLowerCase() : character };
  if (syntax === "fixed") return { kind: "choice", options: [source.split("").map(literal)] };

  const tokens = (source.match(TOKEN) ?? []).map((token) => (syntax === "basic" ? toExtended(token) : token));
  let next = 0;

  function readChoice(): Pattern {
    let sequence: Pattern[] = [];
    const options = [sequence];
    for (let token = tokens[next++]; token !== undefined && token !== ")"; token = tokens[next++]) {
      const [bounds, last] = [boundsOf(token), sequence.at(-1)];
      if (token === "|") {
        sequence = [];
        options.push(sequence);
      } else if (!bounds) sequence.push(readAtom(token));
      else if (!last || (bounds.max > 1 && isAmbiguous(last))) throw new Uncheckable();
      else sequence[sequence.length - 1] = { kind: "repeat", pattern: last, ...bounds };
    }
    return { kind: "choice", options };
  }

  function readAtom(token: string): Pattern {
    if (token === "(") return readChoice();
    if (token === ".") return ANY;
    if (token === "^" || token === "$") return { kind: "edge", at: token === "^" ? "start" : "end" };
    if (/^\\[b<>]$/.test(token)) return { kind: "edge", at: "word" };
    if (/^\\[wWsSdD]$/.test(token)) return { kind: "character", test: new RegExp(token) };
    if (/^\\\w$|^\[$/.test(token)) throw new Uncheckable();
    if (token.startsWith("[")) return { kind: "character", test: bracket(token, ignoresCase) };
    if (token.length > 2) throw new Uncheckable();
    return literal(token.slice(-1));
  }

  const pattern = readChoice();
  if (next !== tokens.length + 1) throw new Uncheckable();
  return pattern;
}

/** In basic syntax these are operators when escaped, and plain when not. */
function toExtended(token: string): string {
  if (/^[(|)+?]$/.test(token)) return `\\${token}`;
  return /^\\[(|)+?{]/.test(token) ? token.replaceAll("\\", "") : token;
}

function boundsOf(token: string): { min: number; max: number } | null {
  if (token === "*" || token === "+" || token === "?")
    return { min: token === "+" ? 1 : 0, max: token === "?" ? 1 : Infinity };
  const [whole, min, comma, max] = /^\{(\d*)(,?)(\d*)\}$/.exec(token) ?? [];
  if (whole === undefined) return null;
  if (Number(min) > 255) throw new Uncheckable();
  return { min: Number(min), max: comma ? Number(max || Infinity) : Number(min) };
}

/** Repeating one of these is what makes a backtracking matcher run for ever. */
function isAmbiguous(pattern: Pattern): boolean {
  if (pattern.kind === "choice")
    return pattern.options.length > 1 || pattern.options.flat().some(isAmbiguous);
  return pattern.kind === "repeat" && pattern.min !== pattern.max;
}

function bracket(token: string, ignoresCase: boolean): RegExp {
  const inside = token.slice(1, -1).replace(/\[:(\w+):\]|[\\[\]]/g, (part, name?: string) => {
    if (name !== undefined && !Object.hasOwn(CLASSES, name)) throw new Uncheckable();
    return name === undefined ? `\\${part}` : (CLASSES[name] ?? "");
  });
  try {
    return new RegExp(`[${inside}]`, ignoresCase ? "i" : "");
  } catch {
    throw new Uncheckable();
  }
}
