import { parseSentinel } from "./sentinel.ts";

const longestRemark = 300;

/**
 * A model may write its plan, call a tool, and end with a closing line. Only the short remarks that lead up to
 * the plan ("I will read the parser.") are left out, since a person must not approve less than the agent wrote.
 */
export function joinPlan(earlierMessages: string[], closing: string): string {
  const pieces = [...earlierMessages.map((message) => parseSentinel(message).text), closing].filter(Boolean);
  const longest = pieces.reduce((most, piece) => Math.max(most, piece.length), 0);
  const start = pieces.findIndex((piece) => piece.length === longest || !isRemark(piece));
  return pieces.slice(start).join("\n\n");
}

function isRemark(text: string): boolean {
  return text.length <= longestRemark && !text.includes("\n");
}
