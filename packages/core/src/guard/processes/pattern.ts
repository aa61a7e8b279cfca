import type { World } from "./marks.ts";
import { type Pattern, parsePattern, type Syntax, Uncheckable } from "./pattern-syntax.ts";

export type MatchOptions = { syntax: Syntax; ignoresCase?: boolean; isWhole?: boolean };

/**
 * Null where it cannot tell. A RegExp cannot be stopped, and even `a.*b` is quadratic in one,
 * so this moves a set of positions through the text and counts its steps.
 */
export function matches(world: World, source: string, given: string, options: MatchOptions): boolean | null {
  const { syntax, ignoresCase = false, isWhole = false } = options;

  function spend(steps: number): void {
    world.steps -= steps + 1;
    if (world.steps < 0) throw new Uncheckable();
  }

  function advance(pattern: Pattern, text: string, from: number[]): number[] {
    spend(from.length);
    switch (pattern.kind) {
      case "character": {
        const { test } = pattern;
        const fits = (at: number): boolean =>
          typeof test === "string" ? text[at] === test : test.test(text[at] ?? "");
        return from.filter(fits).map((at) => at + 1);
      }
      case "edge":
        return from.filter((at) => isEdge(pattern.at, text, at));
      case "choice": {
        const ends = pattern.options.map((option) =>
          option.reduce((at, each) => advance(each, text, at), from),
        );
        return ends.length === 1 ? (ends[0] ?? []) : [...new Set(ends.flat())];
      }
      case "repeat": {
        let fresh = from;
        for (let count = 0; count < pattern.min; count++) fresh = advance(pattern.pattern, text, fresh);
        const reached = new Set(fresh);
        for (let count = pattern.min; count < pattern.max && fresh.length > 0; count++) {
          fresh = advance(pattern.pattern, text, fresh).filter((at) => !reached.has(at));
          for (const at of fresh) reached.add(at);
        }
        return [...reached];
      }
    }
  }

  try {
    spend(source.length + given.length);
    const pattern = parsePattern(source, syntax, ignoresCase);
    const text = ignoresCase ? given.toLowerCase() : given;
    if (isWhole) return advance(pattern, text, [0]).includes(text.length);
    const everywhere: number[] = [];
    for (let at = 0; at <= text.length; at++) everywhere.push(at);
    return advance(pattern, text, everywhere).length > 0;
  } catch (error) {
    if (error instanceof Uncheckable) return null;
    throw error;
  }
}

function isEdge(edge: "start" | "end" | "word", text: string, at: number): boolean {
  if (edge === "word") return /\w/.test(text[at - 1] ?? "") !== /\w/.test(text[at] ?? "");
  return at === (edge === "start" ? 0 : text.length);
}
