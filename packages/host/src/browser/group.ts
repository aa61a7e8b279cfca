import type { LayoutFinding } from "@shonin/core/api/preview";
import type { Box, Defect } from "./defect.ts";

export type Finding = Pick<LayoutFinding, "kind" | "message" | "element"> & { boxes: Box[] };

/** Like elements in like places with one problem are one finding. The kinds take turns, so a cap spares each. */
export function groupDefects(defects: Defect[], pageUrl: string): Finding[] {
  const groups = new Map<string, [Defect, ...Defect[]]>();
  for (const defect of defects) {
    const key = likeness(defect);
    const group = groups.get(key);
    if (group) group.push(defect);
    else groups.set(key, [defect]);
  }
  const all = [...groups.values()];
  return all
    .map((group, index) => ({
      group,
      turn: all.slice(0, index).filter(([one]) => one.kind === group[0].kind).length,
    }))
    .sort((a, b) => a.turn - b.turn)
    .map(({ group }) => ({
      kind: group[0].kind,
      message: sentence(group[0], group.length - 1, new URL(pageUrl).origin),
      element: group[0].element,
      boxes: group.flatMap(({ box }) => box ?? []),
    }));
}

function likeness({ kind, name, lineage, problem, resource }: Defect): string {
  if (kind === "page_error") return `${problem} ${resource}`;
  return `${kind} ${name} ${lineage} ${problem}`.replace(/\d+/g, "0");
}

function sentence(
  { kind, element, content, problem, resource }: Defect,
  others: number,
  origin: string,
): string {
  const source = resource === null ? "" : `: ${shorten(resource.replace(`${origin}/`, "/"), 120)}`;
  if (kind === "page_error") return `The page ${shorten(problem, 300)}${source}`.replace(/\.?$/, ".");
  const quote = content === "" ? "" : ` ("${shorten(content, 40)}")`;
  const count = others === 0 ? "" : ` The same goes for ${others} more like it, ${others + 1} in all.`;
  return `${shorten(element, 200)}${quote} ${problem}${source}.${count}`;
}

function shorten(text: string, length: number): string {
  return text.length > length ? `${[...text].slice(0, length - 1).join("")}…` : text;
}
