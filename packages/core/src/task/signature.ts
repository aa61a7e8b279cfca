import { stripColours } from "../text/clean.ts";

const noise: [RegExp, string][] = [
  [/(?:\/private)?\/(?:tmp|var\/tmp|var\/folders)\/\S*/g, "<tmp>"],
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d\S*|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?/g, "<time>"],
  [/\b(duration(?:_ms)?|time|elapsed|took|memory|seed|pid)\b[\s:="']{1,8}[\d.:]+/gi, "$1"],
  [/\(?(?<![\w.])\d{1,12}(?:\.\d{1,12})? ?(?:[nµum]?s|secs?|seconds?|minutes?)\b\)?/g, ""],
  [/\b0x[0-9a-f]{6,}\b/gi, "<address>"],
  [/(localhost|127\.0\.0\.1|\[::1?\]|\(node):\d+/g, "$1"],
];

/** Equal for two failures that differ only in timings, temporary paths, ports and the order of lines. */
export function failureSignature(outcome: string, output: string): string {
  const quiet = noise.reduce((text, [pattern, stand]) => text.replace(pattern, stand), stripColours(output));
  const lines = quiet.split("\n").map((line) => line.trim().replace(/\s+/g, " "));
  return `${outcome}:${fnv1a([...new Set(lines)].sort().join("\n"))}`;
}

function fnv1a(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
