import type { Node } from "jsonc-parser";

/**
 * Adds a last member to an object, or with no key to an array, and changes no other byte.
 * jsonc-parser's own `modify` reformats the lines around an edit.
 */
export function addMember(text: string, container: Node, key: string | null, value: unknown): string {
  const last = container.children?.at(-1);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const newline = (text.includes("\r\n") ? "\r\n" : "\n") + indentAt(text, (last ?? container).offset);
  const label = key === null ? "" : `${JSON.stringify(key)}: `;
  const member = label + JSON.stringify(value, null, unit).replaceAll("\n", newline);
  if (!last) return splice(text, container.offset + 1, container.offset + 1, member);
  return splice(text, endOf(last), endOf(last), `,${newline}${member}`);
}

/**
 * Undoes `addMember`, and removes the containers that this empties. Null if that is the whole document.
 * A member that touches its opening bracket was added to a container that was there and empty, which stays.
 */
export function removeMember(text: string, node: Node): string | null {
  const member = node.parent?.type === "property" ? node.parent : node;
  const container = member.parent;
  if (!container) return null;
  const siblings = container.children ?? [];
  const index = siblings.indexOf(member);
  const [before, after] = [siblings[index - 1], siblings[index + 1]];
  if (before) return splice(text, endOf(before), endOf(member), "");
  if (after) return splice(text, member.offset, after.offset, "");
  if (member.offset === container.offset + 1) return splice(text, member.offset, endOf(member), "");
  return removeMember(text, container);
}

export function replaceValue(text: string, node: Node, value: string): string {
  return splice(text, node.offset, endOf(node), JSON.stringify(value));
}

/** Of two equal keys the last counts, as it does for `JSON.parse`. */
export function valueAt(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== "object") return undefined;
  return object.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, start: number, end: number, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end);
}
