import { createSearch, type Search, type Span } from "../secrets/search.ts";
import { spellingsOf } from "../secrets/spellings.ts";

export type Redactor = {
  redact(text: string): string;
  /** The secrets in `text`, as it spells them. */
  find(text: string): string[];
  /** For text that comes in pieces. It holds back only an end that could be the start of a secret. */
  stream(): { write(piece: string): string; end(): string };
  /** For messages that cannot wait for the next one. Each part of a secret that spans them is masked. */
  series(): (message: string) => string;
};

const mask = "[redacted]";
/** Masking every "1" or "true" would hide the output, and no secret. */
const shortestSecret = 6;
/** Ordinary text often ends as some secret starts. Fewer characters than this give nothing away. */
const shortestStart = 4;
/** What ends a summary, a line or a patch that had to be cut as it was read. */
const cutMarks = /…$| \[cut: a line of |\n\[The diff is cut here/g;
const mostCuts = 8;
/** Bounds what is held when the start of a secret is followed by blank lines without end. */
const mostHeld = 64 * 1024;

export function createRedactor(values: readonly string[]): Redactor {
  const search = createSearch(
    [...new Set(values)].filter((value) => value.trim().length >= shortestSecret).flatMap(spellingsOf),
  );
  return {
    redact: (text) => masked(text, [...search.find(text), ...findCut(search, text)]),
    find: (text) => search.find(text).map(({ start, end }) => text.slice(start, end)),
    stream: () => createStream(search),
    series: () => createSeries(search),
  };
}

function createStream(search: Search): ReturnType<Redactor["stream"]> {
  let held = "";
  /** How much of `held` has been given out already, and is kept only to recognise what follows. */
  let shown = 0;
  return {
    write(piece) {
      const text = held + piece;
      const spans = search.find(text);
      const open = search.unfinished(text);
      let split = Math.max(open.start, text.length - mostHeld);
      for (const { start, end } of spans.toSorted((a, b) => b.start - a.start))
        if (start < split && split < end) split = Math.max(start, text.length - mostHeld);
      // A finished line is shown at once, though the next one might never come.
      const until = text.endsWith("\n") && open.length < shortestStart ? text.length : Math.max(split, shown);
      const result = masked(text, spans, shown, until);
      [held, shown] = [text.slice(split), until - split];
      return result;
    },
    end: () => masked(held, search.find(held), shown),
  };
}

function createSeries(search: Search): (message: string) => string {
  let before = "";
  return (message) => {
    const text = before + message;
    const { start, length } = search.unfinished(text);
    const open = length >= shortestSecret ? [{ start, end: text.length }] : [];
    const result = masked(text, [...search.find(text), ...findCut(search, text), ...open], before.length);
    before = text.slice(start).slice(-mostHeld);
    return result;
  };
}

function findCut(search: Search, text: string): Span[] {
  return [...text.matchAll(cutMarks)].slice(-mostCuts).flatMap(({ index: end }) => {
    const { start, length } = search.unfinished(text.slice(0, end));
    return length >= shortestStart ? [{ start, end }] : [];
  });
}

/** The part of `text` between `from` and `until`. Spans that overlap share one mask. */
function masked(text: string, spans: Span[], from = 0, until = text.length): string {
  let result = "";
  let next = from;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (end <= next || start >= until) continue;
    if (start >= next || next === from) result += text.slice(next, Math.max(next, start)) + mask;
    next = end;
  }
  return result + text.slice(next, Math.max(next, until));
}
