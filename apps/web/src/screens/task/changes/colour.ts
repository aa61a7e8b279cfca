import { diffWordsWithSpace } from "diff";
import { type HunkTokens, pickRanges, type RangeTokenNode, tokenize } from "react-diff-view";
import { refractor } from "refractor";
import docker from "refractor/docker";
import jsx from "refractor/jsx";
import toml from "refractor/toml";
import tsx from "refractor/tsx";
import type { Parsed } from "./parse.ts";

for (const language of [docker, jsx, toml, tsx]) refractor.register(language);
refractor.alias({
  javascript: ["mjs", "cjs"],
  typescript: ["mts", "cts"],
  rust: "rs",
  c: "h",
  cpp: ["cc", "hpp"],
  bash: "zsh",
  markup: ["vue", "svelte", "htm"],
  perl: "pl",
});

/** react-diff-view wants the nodes, and refractor gives their root. */
const highlighter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children,
};
// Colouring holds up the page, and a grammar can take minutes over one minified line.
const mostLines = 5000;
const longestLine = 1000;
const leastShared = 0.4;

/** Syntax colours and changed words. The hunks must be paired. */
export function colour(path: string, { hunks, oldLines }: Parsed): HunkTokens | null {
  const shown = hunks.flatMap(({ changes }) => changes.map(({ content }) => content));
  const isSmall = (lines: string[]): boolean =>
    lines.length <= mostLines && lines.every(({ length }) => length <= longestLine);
  if (shown.length > mostLines || (oldLines && oldLines.length > 10 * mostLines)) return null;
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  const options = { oldSource: oldLines?.join("\n"), enhancers: [pickRanges(...changedWords(hunks))] };
  if (!refractor.registered(language) || !isSmall(shown) || !isSmall(oldLines ?? []))
    return tokenize(hunks, options);
  return tokenize(hunks, { ...options, highlight: true, refractor: highlighter, language });
}

/** Two lines that share little get no marks, which would only be noise. */
function changedWords(hunks: Parsed["hunks"]): [RangeTokenNode[], RangeTokenNode[]] {
  const ranges: [RangeTokenNode[], RangeTokenNode[]] = [[], []];
  for (const { changes } of hunks)
    for (const [index, was] of changes.entries()) {
      const is = changes[index + 1];
      if (was.type !== "delete" || is?.type !== "insert") continue;
      const parts = diffWordsWithSpace(was.content, is.content, { maxEditLength: 60 }) ?? [];
      const shared = parts
        .filter(({ added, removed }) => !added && !removed)
        .map(({ value }) => value)
        .join("")
        .trim();
      if (shared.length < leastShared * Math.min(was.content.trim().length, is.content.trim().length))
        continue;
      for (const [found, { lineNumber }, own, other] of [
        [ranges[0], was, "removed", "added"],
        [ranges[1], is, "added", "removed"],
      ] as const) {
        let start = 0;
        for (const part of parts.filter((each) => !each[other])) {
          if (part[own]) found.push({ type: "edit", lineNumber, start, length: part.value.length });
          start += part.value.length;
        }
      }
    }
  return ranges;
}
