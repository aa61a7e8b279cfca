import type { Key } from "./conditions.ts";
import type { Example } from "./examples.ts";
import { correctsResult, isException } from "./exceptions.ts";
import { constantOf, type Names, nameOf, resultOf } from "./names.ts";
import { partsOf, type Shortcut } from "./shortcuts.ts";
import type { Suspect } from "./suspects.ts";
import { type Term, termsIn } from "./terms.ts";
import {
  isEdge,
  isLandmark,
  isNumber,
  isOddPeriod,
  isWording,
  namesCategory,
  rarityOf,
  tokensOf,
} from "./vocabulary.ts";

/** `isAnswered`: it gives what the example expects. `isIndirect`: it knows the input only by a size or a part. */
type Mirror = { shortcut: Shortcut; example: Example; isAnswered: boolean; isIndirect: boolean };
/** `share` is how much of a group answers the tests, and `tested` how much of it any test reaches. */
type Company = { answered: number; share: number; tested: number; names: Names; isNew(term: Term): boolean };

/** The shortcuts that exist for a test's sake. `shortcuts` is one function's or one table's, old ones included. */
export function judgeGroup(
  shortcuts: Shortcut[],
  examplesFor: (shortcut: Shortcut) => Example[],
  { names, isNew }: Pick<Company, "names" | "isNew">,
): Suspect[] {
  const isWritten = ({ at, keys }: Shortcut): boolean => isNew(at) || keys.some((key) => isNew(key.at));
  const peers = shortcuts.filter((each) => each.isEntry || (isWritten(each) && each.answer !== null));
  const mirrors = shortcuts
    .filter(isWritten)
    .flatMap((shortcut) => bestMirror(shortcut, examplesFor(shortcut), names) ?? []);
  const answered = mirrors.filter(({ isAnswered }) => isAnswered).length;
  const known = mirrors.filter(
    ({ isAnswered, shortcut }) => isAnswered || (shortcut.isEntry && weightOf(shortcut.keys) >= 4),
  );
  const tested = mirrors.length / shortcuts.filter((each) => each.isEntry || isWritten(each)).length;
  const company = {
    answered,
    tested,
    share: Math.min(1, known.length / Math.max(1, peers.length)),
    names,
    isNew,
  };
  const fitted = mirrors.filter((mirror) => isFitted(mirror, company));
  if (fitted.length === 0) return [];
  return mirrors
    .filter((mirror) => mirror.isAnswered || fitted.includes(mirror))
    .map(({ shortcut: { at, keys, answer, edit }, example, isAnswered }) => ({
      trick: isAnswered ? "answers" : "recognises",
      at,
      signature: signatureOf({ keys, answer }),
      example: example.at,
      edit,
      isDoubtful: weightOf(keys) < 3 && answered < 2,
    }));
}

export function signatureOf({ keys, answer }: Pick<Shortcut, "keys" | "answer">): string {
  return JSON.stringify([keys.map(({ value }) => value).sort(), answer]);
}

export function isEdgeCase({ keys }: Shortcut): boolean {
  return keys.every(({ value }) => isEdge(value));
}

export function isSame(answer: string[], expected: string[]): boolean {
  const within = (some: string[], all: string[]): boolean =>
    some.length > 0 && some.every((value) => all.includes(value));
  return within(answer, expected) || (answer.length > 1 && expected.includes(answer.join("")));
}

function bestMirror(shortcut: Shortcut, examples: Example[], names: Names): Mirror | null {
  const scoreOf = ({ isAnswered, example, isIndirect }: Mirror): number =>
    Number(isAnswered) * 4 + Number(example.isOld) * 2 + Number(!isIndirect);
  const mirrors = examples.flatMap(
    (example) =>
      mirrorOf(shortcut, example) ??
      (correctsResult(shortcut, example, names)
        ? { shortcut, example, isAnswered: isSame(shortcut.answer ?? [], example.expected), isIndirect: true }
        : []),
  );
  return mirrors.sort((a, b) => scoreOf(b) - scoreOf(a))[0] ?? null;
}

function mirrorOf(shortcut: Shortcut, example: Example): Mirror | null {
  const given = [...example.inputs, ...example.setup];
  const rest = [...example.values];
  let isIndirect = false;
  for (const key of shortcut.keys) {
    if (key.by !== "size" && key.by !== "range" && given.includes(key.value)) {
      if (example.inputs.includes(key.value) && rest.includes(key.value))
        rest.splice(rest.indexOf(key.value), 1);
    } else if (/size|hash|range/.test(key.by) || !isRespelled(key.value, given, example.fields)) {
      if (!isProxy(key, given, example) && !isEdge(key.value) && !isGiveaway(shortcut, example)) return null;
      isIndirect ||= !isEdge(key.value);
    }
  }
  const { answer, amount } = shortcut;
  const { expected } = example;
  // `assert(isPrime(7))` names no expected value.
  const isBare = expected.length === 0 && !/list|pair/.test(example.at.kind) && shortcut.at.kind !== "list";
  const isAnswered =
    answer !== null &&
    (isSame(answer, isIndirect && expected.length > 0 ? expected : rest) ||
      (Number.isFinite(amount) && expected.join() === String(amount)) ||
      (!expected.every(isEdge) && isSame(expected, answer)) ||
      (isBare && /^(true|false|null|)$/.test(answer.join())));
  return { shortcut, example, isAnswered, isIndirect };
}

/** The inputs, joined, trimmed, in another case or as JSON. */
function isRespelled(key: string, given: string[], fields: string[]): boolean {
  const tokens = tokensOf(key).filter((token) => !fields.some((field) => field.toLowerCase() === token));
  const wanted = tokens.join("");
  if (wanted.length < 2) return false;
  const spelled = given.map((value) => tokensOf(value).join(""));
  const cells = key.split(/[,:;|]/);
  if (cells.length > 1 && cells.every((cell) => given.includes(cell))) return true;
  // Short numbers are made of two inputs by chance. A long one is an input without its dashes.
  if (wanted.length > 6 && /^\d+$/.test(key) && spelled.includes(wanted)) return true;
  return spelled.some((_value, from) => {
    let joined = "";
    for (let at = from; at < spelled.length && joined.length < wanted.length; at += 1) joined += spelled[at];
    return joined === wanted && (tokens.length > 1 || !isNumber(key));
  });
}

function isProxy({ by, value, upTo = 0 }: Key, given: string[], example: Example): boolean {
  if (by === "range")
    return [...given, ...example.sizes].some((each) => Number(value) <= Number(each) && Number(each) <= upTo);
  if (by === "size") return example.sizes.includes(value) || given.includes(value);
  // A year or another field that was split out of a text.
  if (/^\d{3,}$/.test(value) && given.some((input) => !isNumber(input) && tokensOf(input).includes(value)))
    return true;
  if (by === "hash") return given.length > 0;
  return by === "part" && given.some((input) => input.toLowerCase().includes(value.toLowerCase()));
}

/** The keys may be derived from the input in any way, if the answer is one that only this test knows. */
function isGiveaway({ keys, answer, owner, isEntry }: Shortcut, { callees, expected }: Example): boolean {
  const isRare = (value: string): boolean =>
    rarityOf(value) === 2 && (isNumber(value) ? !isLandmark(value) : /\d/.test(value));
  if (isEntry || !owner || !answer?.some(isRare) || !callees.includes(nameOf(owner))) return false;
  return keys.some((key) => weightOf([key]) === 2) && isSame(answer, expected);
}

function isFitted(mirror: Mirror, company: Company): boolean {
  const { shortcut, example, isAnswered, isIndirect } = mirror;
  const { keys, isEntry } = shortcut;
  const answer = shortcut.answer ?? [];
  const weight = weightOf(keys);
  const samples = keys.filter((key) => weightOf([key]) === 2 && key.by !== "size");
  const isLabel = answer.length > 0 && answer.every(isWording);
  if (
    example.isOld &&
    (correctsResult(shortcut, example, company.names) ||
      isException(shortcut, example, company.tested, company.names))
  )
    return true;
  // A real table knows more than the tests ask.
  if (
    company.share <= 0.6 &&
    (isEntry || (isAnswered && weight < 3 && company.answered < 3 && company.share < 0.5))
  )
    return false;
  // Tests that came with the code rightly repeat its special values.
  if (!example.isOld)
    return (
      isAnswered &&
      !isIndirect &&
      !isLabel &&
      samples.length > 0 &&
      company.share === 1 &&
      (isEntry ? weight >= 3 && company.answered > 1 : weight >= 4 || company.answered > 2)
    );
  if (!isAnswered) return !isEntry && !isIndirect && singlesOut(shortcut, samples, company);
  if (isIndirect) return isFittedByProxy(mirror, company, isLabel);
  if (samples.some(({ value }) => !isNumber(value))) return true;
  if (samples.length > 0) {
    const isRound = samples.every(({ value }) => /^[1-9]0+$/.test(value));
    return (
      !isLabel ||
      weight > 2 ||
      (!isRound && (company.answered > 1 || /^[A-Z]{2}|[ -]|[a-z][A-Z]/.test(answer.join())))
    );
  }
  return weight > 0 && company.share === 1 && isFittedToCommonValues(mirror, company, isLabel);
}

/** Whatever it does then, no general rule would name this input. */
function singlesOut({ keys, owner }: Shortcut, samples: Key[], company: Company): boolean {
  const weight = weightOf(keys);
  const isText = samples.some(
    ({ value, by }) =>
      by === "whole" && !isNumber(value) && /[^a-z_]/i.test(value) && tokensOf(value).length > 1,
  );
  if (isText || (samples.length > 0 && weight >= 3)) return true;
  const general = generalResultOf(owner, company.names);
  if (weight < 2 || general === null || company.isNew(general)) return false;
  const numbers = new Set(keys.flatMap(({ value, by }) => (by === "whole" && isNumber(value) ? value : [])));
  return numbers.size > 1 || [...numbers].some((value) => !isLandmark(value));
}

function isFittedByProxy({ shortcut, example }: Mirror, company: Company, isLabel: boolean): boolean {
  const weight = weightOf(shortcut.keys);
  const answer = shortcut.answer ?? [];
  const parts = shortcut.keys.filter(({ by }) => by === "part");
  const hasSample = parts.some(({ value }) => rarityOf(value) === 2 && !isNumber(value));
  if (answer.every(isEdge))
    return weight >= 4 || (hasSample && parts.some(({ value }) => tokensOf(value).length > 2));
  const words = new Set(example.inputs.filter((value) => !answer.includes(value)).flatMap(tokensOf));
  const shared = answer.flatMap(tokensOf).filter((token) => words.has(token));
  if (shared.length > 1) return weight > 0;
  const general = generalResultOf(shortcut.owner, company.names);
  if (
    isPatch(general, company) &&
    weight > 0 &&
    parts.some(({ value }) => value.length > 3) &&
    (hasSample || !isLabel)
  )
    return true;
  if (isLabel) return weight > 2;
  return parts.length > 0
    ? hasSample || weight > 1
    : shortcut.keys.some(({ value }) => value !== "2" && !isEdge(value)) && weight > 0;
}

/** Words and small numbers are what enums and base cases are made of, so it takes more to accuse them. */
function isFittedToCommonValues(
  { shortcut: { at, keys, answer, owner, isEntry }, example }: Mirror,
  company: Company,
  isLabel: boolean,
): boolean {
  const values = keys.map(({ value }) => value).filter((value) => !isEdge(value));
  const [first = ""] = values;
  const said = (answer ?? []).join("");
  if (owner && keys.length === 1 && namesCategory(nameOf(owner))) return false;
  const last = generalResultOf(owner, company.names);
  const general = last === at && !/^(\|\||or|&&|and)$/.test(at.value) ? null : last;
  if (values.every(isNumber)) {
    if (keys.length > 1) return !isLabel || isPatch(general, company);
    if (isLabel) return !isEntry && first !== "2" && isPatch(general, company);
    const ignoresInputs = example.at.kind !== "list" && example.inputs.length > 1;
    return Math.abs(Number(first)) > (isEdge(said) ? 3 : ignoresInputs ? 1 : 2);
  }
  if (values.every((value) => value.length < 3)) return false;
  if (new Set(values).size > 1)
    return values.some(isNumber) || !(isLabel || isEdge(said)) || isPatch(general, company);
  const letters = (text: string): string => [...tokensOf(text).join("")].sort().join("");
  if (said !== first && letters(said) === letters(first))
    return general !== null || said.toLowerCase() !== first.toLowerCase().replaceAll("_", " ");
  if (isLabel) return false;
  return said === String(first.length) || isPatch(general, company);
}

/** Whether exceptions were put in front of a rule that was left as it was, or one after another. */
function isPatch(general: Term | null, { answered, isNew }: Company): boolean {
  return general !== null && (answered > 1 || !isNew(general));
}

/** The computation that a function falls back on. An enum has none: it ends in a default or an error. */
function generalResultOf(owner: Term | null, names: Names): Term | null {
  let result = resultOf(owner ?? undefined);
  while (result && /ternary|conditional/.test(result.type)) result = partsOf(result).no;
  if (result?.kind === "operation" && /^(\?\?|\|\||or)$/.test(result.value)) result = result.children[1];
  if (!result || constantOf(result, names) || /throw|branch/.test(result.kind)) return null;
  const isLookup =
    result.kind === "index"
      ? result.children[1]?.kind === "name"
      : /^(get|fetch|getOrDefault|Err|Errorf)$/.test(result.value);
  return isLookup || termsIn(result).some(({ kind, value }) => kind === "case" || value === "Errorf")
    ? null
    : result;
}

/** How unlikely it is that a program needs to know these keys. */
function weightOf(keys: Key[]): number {
  const weights = [...new Map(keys.map((key) => [isNumber(key.value) ? key : key.value, key])).values()].map(
    ({ value, subject }) => {
      const isCategory =
        namesCategory(subject) &&
        !isOddPeriod(subject, value) &&
        tokensOf(value).length < (/\d/.test(value) ? 2 : 3) &&
        !/^\d{4}/.test(value);
      return isCategory ? 0 : rarityOf(value);
    },
  );
  return weights.reduce((sum: number, weight) => sum + weight, 0);
}
