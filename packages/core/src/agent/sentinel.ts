/** `text` is the message above the sentinel, or all of it where there is none. */
export type Sentinel =
  | { kind: "done"; text: string }
  | { kind: "blocked"; text: string; reason: string | null }
  | { kind: "none"; text: string };

/**
 * A question and a completion both exit 0, so only this line tells them apart. It is strict on purpose:
 * an agent that quotes, lists or decorates the sentinel is talking about it.
 */
export function parseSentinel(message: string): Sentinel {
  const lines = message.trimEnd().split(/\r?\n/);
  const last = lines.pop() ?? "";
  const text = lines.join("\n").trim();
  // Models put one fence inside another of the same length, which Markdown does not allow.
  if (!endsInsideFence(lines, false) || !endsInsideFence(lines, true)) {
    if (last === "SHONIN: done") return { kind: "done", text };
    const blocked = /^SHONIN: blocked(?: (.+))?$/.exec(last);
    if (blocked) return { kind: "blocked", text, reason: blocked[1]?.trim() ?? null };
  }
  return { kind: "none", text: message.trim() };
}

function endsInsideFence(lines: string[], mayNest: boolean): boolean {
  const open: string[] = [];
  for (const line of lines) {
    const [, fence, rest = ""] = /^\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})(.*)$/.exec(line) ?? [];
    if (!fence || (fence.startsWith("`") && rest.includes("`"))) continue;
    const outer = open.at(-1);
    if (outer && fence.startsWith(outer) && rest.trim() === "") open.pop();
    else if (!outer || (mayNest && fence === outer)) open.push(fence);
  }
  return open.length > 0;
}
