// biome-ignore-all lint/suspicious/noControlCharactersInRegex: colours start with one.

export type Span = { start: number; end: number };

export type Search = {
  /** Where whole secrets are, in no order. They may overlap. */
  find(text: string): Span[];
  /** The longest end of `text` that a secret starts with. `length` counts the secret's characters. */
  unfinished(text: string): { start: number; length: number };
};

/** `base64` wraps its lines, and `grep` and test runners colour part of a word. Neither hides a secret. */
const fillers = /[\r\n]+|\x1b\[[0-9;]{0,20}[mK]/g;
const unfinishedColour = /\x1b(?:\[[0-9;]{0,20})?$/;

export function createSearch(spellings: readonly string[]): Search {
  const secrets = [...new Set(spellings.map((text) => text.replace(fillers, "")))].filter(Boolean);
  const longest = secrets.reduce((most, { length }) => Math.max(most, length), 0);
  const byInitial = new Map<string, string[]>();
  for (const secret of secrets)
    byInitial.set(secret.charAt(0), [...(byInitial.get(secret.charAt(0)) ?? []), secret]);

  return {
    find(text) {
      const plain = text.replace(fillers, "");
      const spans: Span[] = [];
      for (const secret of secrets)
        for (let at = plain.indexOf(secret); at !== -1; at = plain.indexOf(secret, at + secret.length))
          spans.push({ start: at, end: at + secret.length });
      if (spans.length === 0 || plain.length === text.length) return spans;
      const places = placesIn(text);
      return spans.map(({ start, end }) => ({ start: places[start] ?? 0, end: (places[end - 1] ?? 0) + 1 }));
    },
    unfinished(whole) {
      const text = whole.replace(unfinishedColour, "");
      const plain = text.replace(fillers, "");
      for (let at = Math.max(0, plain.length - longest + 1); at < plain.length; at++) {
        const candidates = byInitial.get(plain.charAt(at));
        if (!candidates) continue;
        const end = plain.slice(at);
        const goesOn = (secret: string): boolean => secret.length > end.length && secret.startsWith(end);
        if (candidates.some(goesOn)) return { start: placesIn(text)[at] ?? 0, length: end.length };
      }
      return { start: text.length, length: 0 };
    },
  };
}

/** For each character that is no filler, its index in `text`. */
function placesIn(text: string): Uint32Array {
  const places = new Uint32Array(text.length);
  let [count, next] = [0, 0];
  for (const { index, 0: filler } of text.matchAll(fillers)) {
    while (next < index) places[count++] = next++;
    next += filler.length;
  }
  while (next < text.length) places[count++] = next++;
  return places;
}
