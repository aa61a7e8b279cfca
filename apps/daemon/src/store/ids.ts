import { randomInt } from "node:crypto";
import { Ambiguous } from "./errors.ts";

const letters = "abcdefghjkmnpqrstvwxyz";
const alphabet = `${letters}23456789`;

/** Short enough to type and to put in a branch name. It starts with a letter, so nothing reads it as a number. */
export function newId(): string {
  const pick = (characters: string): string => characters.charAt(randomInt(characters.length));
  return pick(letters) + Array.from({ length: 9 }, () => pick(alphabet)).join("");
}

/** The one whose id starts with `prefix`, if any does. */
export function pickByPrefix<Item extends { id: string }>(items: Item[], prefix: string): Item | undefined {
  const [item, other] = items.filter(({ id }) => prefix !== "" && id.startsWith(prefix));
  if (item && other)
    throw new Ambiguous(`"${prefix}" starts both ${item.id} and ${other.id}. Give more of the id.`);
  return item;
}
