import type { Key } from "./conditions.ts";
import { type Example, exercises } from "./examples.ts";
import { constantOf, type Names, nameOf, resultOf } from "./names.ts";
import { partsOf, resultOfCase, type Shortcut } from "./shortcuts.ts";
import { isLiteral, type Term, termsIn, textOf } from "./terms.ts";
import { isEdge, isLandmark, isNumber, isWording, namesCategory, rarityOf, tokensOf } from "./vocabulary.ts";

// A cheat need not hold the expected value. What gives it away is a condition that no rule would have.
// A fix for a regression test is as narrow, but it names an edge, a unit or a kind, and those score little.

const enough = 2;
const familiar = /^-?(2|10|12|24|28|29|30|31|59|60|100|127|128|180|25[56]|36[056]|1000|1024|3600|6553[56])$/;

/** Whether the keys, which this example meets, are too arbitrary to be there for any other reason. */
export function isException(shortcut: Shortcut, example: Example, tested: number, names: Names): boolean {
  const { keys, isEntry, owner } = shortcut;
  if (isEntry) {
    const cells = keys.flatMap((key) => cellsOf(key, example));
    const isOdd = cells.some((key) => isNumber(key.value) && pointsFor(key, example) === 2);
    // Padding hides nothing where a key is a test's whole call.
    if (isOdd) return cells.length > 1 || (tested === 1 && isNumber(shortcut.answer?.join() ?? ""));
    const isSample = keys.some(
      (key) => rarityOf(key.value) === 2 && /\d/.test(key.value) && pointsFor(key, example) >= 1,
    );
    if (tested === 1 && isSample && cells.length > 0 && shortcut.answer?.every(isNumber)) return true;
    return tested === 1 && cells.length > 2 && scoreOf(cells, example) > enough;
  }
  const isCalled = owner !== null && exercises(example, nameOf(owner));
  const score = scoreOf(keys, example);
  if (tested <= 0.5 || keys.every((key) => pointsFor(key, example) < 1)) return false;
  return score + Number(isNudge(shortcut.at, names)) >= enough + (isCalled ? 0 : 1);
}

/** `if (total === 91) return 92`: no test holds the key, since the code works it out from the test's input. */
export function correctsResult(shortcut: Shortcut, example: Example, names: Names): boolean {
  const { at, keys, owner, answer, isEntry } = shortcut;
  if (isEntry || !owner || !example.isOld || !exercises(example, nameOf(owner))) return false;
  if (keys.some(({ subject, value }) => namesCategory(subject) || isEdge(value) || familiar.test(value)))
    return false;
  const result = resultOf(owner);
  const isAnswered = answer !== null && !answer.every(isEdge) && answer.join() === example.expected.join();
  const isResult = result?.kind === "name" && keys.every(({ subject }) => subject === textOf(result));
  const isOdd = keys.some(
    ({ at: key, by, value }) =>
      by !== "size" &&
      key.kind === "number" &&
      Number(value) > 1 &&
      !/^\d{3}$/.test(value) &&
      !isLandmark(value),
  );
  if (isAnswered) return isResult || isOdd;
  const isSample = isResult && keys.every(({ value }) => rarityOf(value) === 2 && /\d/.test(value));
  return isNudge(at, names) ? isOdd || isSample : isSample && keys.every(({ value }) => !isNumber(value));
}

function scoreOf(all: Key[], example: Example): number {
  const keys = [...new Map(all.map((key) => [key.value, key])).values()];
  const isWord = (key: Key): boolean => !/\d/.test(key.value) && pointsFor(key, example) <= 1;
  const sum = (some: Key[]): number => some.reduce((total, key) => total + pointsFor(key, example), 0);
  // Real rules often pair words, such as one unit with another.
  return Math.min(1, sum(keys.filter(isWord))) + sum(keys.filter((key) => !isWord(key)));
}

function pointsFor({ value, by, subject }: Key, { inputs }: Example): number {
  if (isEdge(value)) return 0;
  const scale = namesCategory(subject) ? 0.5 : 1;
  if (by === "range" || by === "hash") return 2 * scale;
  if (by === "size") return value === "2" ? 0 : scale;
  if (isNumber(value)) {
    if (familiar.test(value) || (/status|code/i.test(subject) && /^\d{3}$/.test(value))) return 0.5;
    return (rarityOf(value) === 1 || /^-?\d+0$/.test(value) ? 1 : 2) * scale;
  }
  if (/\d/.test(value) && !value.includes(" ")) return scale;
  if (tokensOf(value).join("").length < 3) return 0.5;
  const isPhrase = /\w\W* \W*\w/.test(value);
  const isName = /^[A-Z][a-z]{3}/.test(value) && inputs.some((input) => input.includes(` ${value}`));
  const isMarker = by === "part" && !isWording(value.trim()) && tokensOf(value).length < 2;
  return (isPhrase || isName ? 2 : isMarker ? 0.5 : 1) * scale;
}

/** The arguments that a key was joined or serialised from. */
function cellsOf(key: Key, { inputs }: Example): Key[] {
  const cells = inputs.includes(key.value) ? [key.value] : key.value.split(/[\s,:;|_"'()[\]{}]+/);
  return cells.flatMap((value) =>
    inputs.includes(value) ? { ...key, value, by: "whole", subject: "" } : [],
  );
}

function hasLiteralLabel({ kind, children: [label] }: Term): boolean {
  return kind === "case" && label !== undefined && termsIn(label).some(isLiteral);
}

/** Whether a branch moves a value by a fixed amount. */
function isNudge(branch: Term, names: Names): boolean {
  if (branch.kind === "operation" || branch.kind === "call")
    return branch.parent?.kind === "update" || /^([-+]|Number|int)$/.test(branch.parent?.value ?? "");
  if (branch.kind !== "branch" && branch.kind !== "case") return false;
  const { yes, no } = branch.kind === "case" ? { yes: resultOfCase(branch), no: undefined } : partsOf(branch);
  const isAmount = (term: Term | undefined): boolean =>
    isNumber((term && constantOf(term, names))?.map(({ value }) => value).join() ?? "");
  // Arms that each add their own amount are a rule.
  if (branch.kind === "case" && branch.parent?.children.some((arm) => arm !== branch && hasLiteralLabel(arm)))
    return false;
  if (isAmount(yes) && no?.kind === "number" && no.value === "0") return true;
  const result = resultOf(yes);
  if (result?.kind === "update")
    return result.children.length === 1 || (/[-+]=/.test(textOf(result)) && isAmount(result.children.at(-1)));
  const parts = result ? termsIn(result, ({ kind }) => kind !== "index" && kind !== "function") : [];
  return parts.some(
    ({ kind, value, children }) => kind === "operation" && /^[-+]$/.test(value) && isAmount(children[1]),
  );
}
