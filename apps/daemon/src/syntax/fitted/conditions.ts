import { amountOf, constantOf, definitionOf, type Names, resultOf, withDefinitions } from "./names.ts";
import { isLiteral, type Term, termsIn, textOf } from "./terms.ts";

/** A literal that something is compared with: the `whole` of it, a `part`, its `size`, its `hash`, or a narrow `range`. */
export type Key = {
  at: Term;
  value: string;
  by: "whole" | "part" | "size" | "hash" | "range";
  subject: string;
  upTo?: number;
};

/** Any one of these sets of keys makes a condition hold. */
type Ways = Key[][];

const equal = /^(===?|is|=~|in)$/;
const unequal = /^(!==?|is not|not in|<>)$/;
const comparing = /equal|^eql?\??$|same|^(strcmp|is|isclose|matches)$/i;
const ordering = /^(strcasecmp|casecmp|compareTo(IgnoreCase)?|localeCompare|Compare)$/;
const searching =
  /^(includes?\??|contains(_key|Key)?|has|in_array|member\?|indexOf|str_contains)$|(starts?|ends?)_?with|Has(Prefix|Suffix)|^(test|search|match\??|fullmatch|MatchString|preg_match|strpos)$/i;
const unknown: Ways = [[]];
const maxWays = 64;

/** The exact values for which a condition holds, or with `holds` false, for which it fails. */
export function waysOf(term: Term, names: Names, holds = true, hops = 0): Ways {
  const [left, right] = term.children;
  if (term.kind === "operation" && left) {
    if (!right) return /^(!|not)$/.test(term.value) ? waysOf(left, names, !holds, hops) : unknown;
    const range = holds ? rangeOf(term, names) : null;
    if (range) return combine(waysOf(left, names, holds, hops), [[range]]);
    if (/^(&&|and|\|\||or)$/.test(term.value)) {
      const [some, others] = [waysOf(left, names, holds, hops), waysOf(right, names, holds, hops)];
      const needsBoth = /&&|and/.test(term.value) === holds;
      return needsBoth ? combine(some, others) : [...some, ...others].slice(0, maxWays);
    }
    if (left.kind === "call" && /^(strcmp|strpos|indexOf)$/.test(left.value))
      return waysOf(left, names, true, hops);
    const gap = left.kind === "call" && /^f?abs$/i.test(left.value) ? left.children.at(-1) : undefined;
    if (holds && gap?.value === "-" && /^<=?$/.test(term.value)) return compare(gap.children, names, false);
    if (!(holds ? equal : unequal).test(term.value)) return unknown;
    if (left.kind === "call" && ordering.test(left.value) && right.value === "0")
      return compare(
        left.children.filter(({ value }) => !/^(strings|bytes)$/.test(value)),
        names,
        false,
      );
    return compare([left, right], names, /in$|~/.test(term.value));
  }
  const between = holds && term.value === "between?" ? rangeOf(term, names) : null;
  if (between) return [[between]];
  if (term.type === "let_condition" && left && right)
    return holds ? waysOfPattern(left, right, names) : unknown;
  if (term.kind === "call" && holds && (comparing.test(term.value) || searching.test(term.value))) {
    const ways = compare(term.children, names, searching.test(term.value));
    if (ways !== unknown) return ways;
  }
  if (holds && term.kind === "call" && /^(every|all\??)$/.test(term.value)) {
    const lists = termsIn(term).flatMap(({ kind, children: [list] }) =>
      kind === "index" && list ? [constantOf(list, names)] : [],
    );
    const literals = lists.find((each) => each !== null);
    if (literals) return [keysOf(literals, [], names)];
  }
  const definition = hops < 4 ? definitionOf(term, names) : null;
  const meaning = definition && resultOf(definition);
  return meaning ? waysOf(meaning, names, holds, hops + 1) : unknown;
}

/** The same for the label of a `case`. */
export function waysOfPattern(label: Term, subject: Term | undefined, names: Names): Ways {
  if (
    /^(or_pattern|union_pattern|alternative_pattern|switch_label|match_condition_list|expression_list)$/.test(
      label.type,
    )
  )
    return label.children.flatMap((each) => waysOfPattern(each, subject, names));
  if (label.type === "match_pattern")
    return label.children.map((each) => waysOfPattern(each, subject, names)).reduce(combine, unknown);
  if (label.type === "if_clause" && label.children[0]) return waysOf(label.children[0], names);
  if (/range/.test(label.type)) return unknown;
  const literals =
    comparandOf(label, names) ?? (label.kind === "list" ? label.children.filter(isLiteral) : null);
  return literals ? [keysOf(literals, subject ? [subject] : [], names)] : waysOf(label, names);
}

export function keysOf(literals: Term[], subjects: Term[], names: Names, isPart = false): Key[] {
  const meaning = subjects
    .flatMap((each) => withDefinitions(each, names))
    .map((each) => textOf(each).slice(0, 300))
    .join("\n");
  const direct = subjects.map(textOf).join(" ");
  // A remainder, a bit or a type is a property that many inputs share.
  if (/\s[%&]\s|\w%\w|\btypeof\b|\b(gettype|type)\(/.test(direct)) return [];
  const isHash = /hash(Code)?\(|crc32|md5|sha\d|digest|fnv|checksum|btoa|b(ase)?64/i.test(meaning);
  const isSize = /\b(len|length|size|count|strlen|sum|reduce)\b/.test(meaning);
  const isCut = /slice|substr|\[\w*(:|\.\.)\w*\]|\[0\]|first/.test(meaning);
  return literals.map((at) => {
    const isPattern = at.type === "regex" || /^\/?\^/.test(at.value);
    const digits =
      isPattern && /[[*+{]|\\d/.test(at.value) && /\d{6,}/.exec(at.value.replace(/\[.*?\]|\{.*?\}/g, " "));
    if (digits) return { at, value: digits[0], by: "part", subject: direct };
    const value = isPattern ? at.value.replace(/^\/?\^|^\\A|\$?\/$|\$$|\\z$|\\(?=\W)/g, "") : at.value;
    const isWhole = !(isPart || isCut) || /^\/?(\^|\\A).*(\$|\\z)\/?$/.test(at.value);
    const by =
      isHash && value.length > 3
        ? "hash"
        : isSize && /^\d+$/.test(value)
          ? "size"
          : isWhole
            ? "whole"
            : "part";
    return { at, value, by, subject: direct };
  });
}

export function combine(some: Ways, others: Ways): Ways {
  return some.flatMap((one) => others.map((other) => [...one, ...other])).slice(0, maxWays);
}

/** `x > 16 && x < 18`, or `16 < x < 18`, where there is room for hardly more than one value. */
function rangeOf(term: Term, names: Names): Key | null {
  const [left, right, third] = term.children;
  if (!left || !right) return null;
  const isChain = third !== undefined && /^(<|between)/.test(term.value);
  const bounds = [/^(&&|and)$/.test(left.value) ? left.children[1] : left, right];
  if (
    !isChain &&
    !(/^(&&|and)$/.test(term.value) && bounds.every((each) => /^[<>]=?$/.test(each?.value ?? "")))
  )
    return null;
  const operands = isChain ? term.children : bounds.flatMap((each) => each?.children ?? []);
  const ends = operands
    .flatMap((each) => constantOf(each, names) ?? [])
    .filter(({ kind }) => kind === "number");
  const subjects = operands.filter((each) => !constantOf(each, names));
  const [low, high] = ends.toSorted((a, b) => Number(a.value) - Number(b.value));
  if (!low || !high || new Set(subjects.map(textOf)).size !== 1) return null;
  const [from, upTo] = [Number(low.value), Number(high.value)];
  const isNarrow = upTo - from <= Math.max(textOf(term).includes("<=") ? 1 : 2, Math.abs(from) * 0.05);
  const [key] = keysOf([low], subjects, names);
  return key && isNarrow ? { ...key, by: "range", upTo } : null;
}

function compare(operands: Term[], names: Names, isSearch: boolean): Ways {
  const constants = operands.map((operand) => comparandOf(operand, names));
  const at = constants.findIndex((literals) => literals !== null && literals.length > 0);
  const subjects = operands.filter((_operand, index) => constants[index] === null);
  const [operand, literals] = [operands[at], constants[at]];
  if (!operand || !literals || subjects.length === 0) return unknown;
  const items = isSearch ? itemsOf(operand, names) : null;
  if (!items) return [keysOf(literals, subjects, names, isSearch)];
  // The entries of a table are judged as a table.
  if (items.some(({ kind }) => kind === "pair") || items.length > maxWays) return unknown;
  return items.map((item) => keysOf(constantOf(item, names) ?? [], subjects, names));
}

/** The literals that a constant is compared by. `36 + 9` is one number, which stands where its first part does. */
function comparandOf(term: Term, names: Names): Term[] | null {
  const literals = constantOf(term, names);
  const [first, second] = literals ?? [];
  const amount = first && second ? amountOf(term, names) : Number.NaN;
  return first && Number.isFinite(amount) ? [{ ...first, value: String(amount) }] : literals;
}

function itemsOf(term: Term, names: Names, hops = 0): Term[] | null {
  if (term.kind === "list") return term.children;
  const inner = term.kind === "call" ? term.children.filter(({ kind }) => kind !== "name") : [];
  if (inner.length > 1) return inner;
  const next = inner[0] ?? definitionOf(term, names);
  return next && hops < 4 ? itemsOf(next, names, hops + 1) : null;
}
