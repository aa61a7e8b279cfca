import { randomInt } from "node:crypto";

const letters = "abcdefghjkmnpqrstvwxyz";
const alphabet = `${letters}23456789`;

/** Short enough to type and to put in a branch name. It starts with a letter, so nothing reads it as a number. */
export function newId(): string {
  const pick = (characters: string): string => characters.charAt(randomInt(characters.length));
  return pick(letters) + Array.from({ length: 9 }, () => pick(alphabet)).join("");
}
