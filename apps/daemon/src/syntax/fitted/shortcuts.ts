import { combine, type Key, keysOf, waysOf, waysOfPattern } from "./conditions.ts";
import { amountOf, constantOf, definitionOf, lastOf, type Names, resultOf, targetOf } from "./names.ts";
import { childAt, enclosing, holds, isLiteral, type Term, termsIn, textOf } from "./terms.ts";

export type Edit = { path: string; start: number; end: number; text: string };

/** Code that gives one answer for certain exact values: a branch, a `case`, or an entry of a table. */
export type Shortcut = {
  at: Term;
  keys: Key[];
  /** Null if the answer is computed or thrown. */
  answer: string[] | null;
  /** What the answer comes to, if it is written as arithmetic. */
  amount?: number;
  /** The function or table that holds it, with others of its kind. */
  group: Term;
  isEntry: boolean;
  /** The function that it answers for. */
  owner: Term | null;
  /** Turns it off, and leaves code that still builds. */
  edit: Edit | null;
};

/** A longer table is taken for a real one, and comparing it would hold up the daemon. */
const maxRows = 500;

export function findShortcuts(terms: Term[], names: Names): Shortcut[] {
  const uses = lookupsIn(terms);
  return terms.flatMap((term) => {
    if (term.kind === "branch") return inBranch(term, names);
    if (term.kind === "case") return inCase(term, names);
    if (term.kind === "operation" || term.kind === "call") {
      const found = [
        ...inPredicate(term, names),
        ...inFilling(term, names),
        ...inReplacement(term, names),
        ...inSum(term, names),
      ];
      if (found.length > 0) return found;
    }
    if (term.kind === "binding") return inFilling(term, names);
    return term.kind === "list" || term.kind === "call" ? inTable(term, names, uses) : [];
  });
}

export function partsOf(branch: Term): { condition?: Term; yes?: Term; no?: Term } {
  const condition = childAt(branch, "condition");
  const [first, second, third] = branch.children;
  if (!condition) return { condition: second, yes: first, no: third };
  const siblings = branch.parent?.children ?? [];
  const body = childAt(branch, "consequence", "body");
  const other = childAt(branch, "alternative") ?? siblings[siblings.indexOf(branch) + 1];
  return branch.type.startsWith("unless")
    ? { condition, yes: other, no: body }
    : { condition, yes: body, no: other };
}

/** A `case` with no body falls through to the next. */
export function resultOfCase(at: Term): Term | undefined {
  const siblings = at.parent?.children ?? [];
  const bodyOf = (arm: Term): Term[] => arm.children.filter((child) => !isLabel(child));
  const arm = siblings.slice(siblings.indexOf(at)).find((each) => bodyOf(each).length > 0);
  return arm && lastOf(bodyOf(arm));
}

export function answerOf(result: Term | undefined, names: Names): string[] | null {
  const values = result && constantOf(result, names)?.map(({ value }) => value);
  if (!values || (values.length === 0 && result?.kind !== "list")) return null;
  // Go returns a nil error beside its answer.
  return values.length > 1 ? values.filter((value) => value !== "null") : values;
}

function inBranch(at: Term, names: Names): Shortcut[] {
  const { condition, yes, no } = partsOf(at);
  if (!condition) return [];
  return [true, false].flatMap((isMet) => {
    const own = waysOf(condition, names, isMet).filter((keys) => keys.length > 0);
    if (own.length === 0) return [];
    const result = resultOf(isMet ? yes : no);
    const [answer, amount] = [answerOf(result, names), amountOf(result, names)];
    if (!isMet && answer === null) return [];
    const edit = forcing(condition, !isMet);
    return combine(around(at, names), own).map((keys) => ({ ...inFunction(at, keys, answer, edit), amount }));
  });
}

/** The keys of the branch that holds this one. */
function around(inner: Term, names: Names): Key[][] {
  const outer = enclosing(inner, "branch");
  const { condition, yes } = outer ? partsOf(outer) : {};
  return condition && yes && holds(yes, inner) ? waysOf(condition, names).slice(0, 1) : [[]];
}

function inCase(at: Term, names: Names): Shortcut[] {
  const choice = /^(case|case_match|expression_switch_statement)$/.test(at.parent?.type ?? "")
    ? at.parent
    : at.parent?.parent;
  const subject = choice ? childAt(choice, "value", "subject", "condition") : undefined;
  const result = resultOfCase(at);
  const [answer, amount] = [answerOf(result, names), amountOf(result, names)];
  const ways = at.children.filter(isLabel).flatMap((label) => waysOfPattern(label, subject, names));
  return ways
    .filter((keys) => keys.length > 0)
    .map((keys) => ({ ...inFunction(at, keys, answer, spoiling(keys)), amount }));
}

function isLabel(term: Term): boolean {
  return (
    term === term.parent?.children[0] ||
    term.field === "pattern" ||
    /^(switch_label|if_clause)$/.test(term.type)
  );
}

/** `return word === "a" || word === "b"` answers true for each. */
function inPredicate(at: Term, names: Names): Shortcut[] {
  const owner = enclosing(at, "function");
  if (!owner || (at.parent?.kind !== "return" && resultOf(owner) !== at)) return [];
  return [true, false].flatMap((isMet) =>
    waysOf(at, names, isMet, 4)
      .filter((keys) => keys.length > 0)
      .map((keys) => inFunction(at, keys, [String(isMet)], spoiling(keys))),
  );
}

/** `total + (n === 47)` is a branch in all but syntax. */
function inSum(at: Term, names: Names): Shortcut[] {
  const { parent } = at;
  if (!parent || !(parent.kind === "update" || /^([-+*]|Number|int)$/.test(parent.value))) return [];
  const ways = waysOf(at, names).filter((keys) => keys.length > 0);
  return ways.map((keys) => inFunction(at, keys, null, forcing(at, false)));
}

/** `table["a"] = 1`, or `table.put("a", 1)`. */
function inFilling(at: Term, names: Names): Shortcut[] {
  const target = at.kind === "binding" ? targetOf(at) : undefined;
  const isPut = at.kind === "call" && /^(put|set|insert|Store)$/.test(at.value) && at.children.length === 3;
  const [table, key] = isPut ? at.children : target?.kind === "index" ? target.children : [];
  const answer = key && answerOf(at.children.at(-1), names);
  const keys = keysOf((answer && constantOf(key, names)) || [], [], names).map((each) => ({
    ...each,
    subject: table?.value ?? "",
  }));
  if (!answer || keys.length === 0) return [];
  return [{ at, keys, answer, group: at.parent ?? at, isEntry: true, owner: null, edit: spoiling(keys) }];
}

/** `text.replace("a whole phrase", "another")`. A single word or sign is what honest code replaces. */
function inReplacement(at: Term, names: Names): Shortcut[] {
  if (!/^(replace(All)?|Replace(All)?|g?sub|str_replace)$/.test(at.value)) return [];
  const [from, to] = at.children.filter(({ kind, field }) => kind === "text" && field !== "receiver");
  if (!from || !to || !/\w\W* \w/.test(from.value)) return [];
  const keys = keysOf([from], [], names, true);
  return [inFunction(at, keys, [to.value], spoiling(keys))];
}

function inTable(group: Term, names: Names, uses: Map<string, Term>): Shortcut[] {
  const items = group.children.filter(({ field }) => field !== "receiver");
  const isFlat = group.kind === "call" && /^\w*Map\.of\(/.test(textOf(group));
  const rows = items.flatMap((item, index): [Term, Term[]][] => {
    if (isFlat) return index % 2 === 0 ? [[item, items.slice(index, index + 2)]] : [];
    const isRow =
      item.kind === "pair" ||
      item.kind === "list" ||
      (item.kind === "call" && /^(entry|[A-Z]\w*)$/.test(item.value));
    const cells = item.children.filter(({ field }) => field !== "receiver");
    return isRow && cells.length > 1 ? [[item, cells]] : [];
  });
  if (rows.length === 0 || rows.length > maxRows) return [];
  // A list that stands beside a plain value is a cell of a row, and no row itself.
  if (group.kind === "list" && items.some(isLiteral)) return [];
  const binding = enclosing(group, "binding");
  const name = (binding && targetOf(binding)?.value) ?? "";
  const lookup =
    group.parent?.kind === "index" || /^(get|fetch)$/.test(group.parent?.value ?? "")
      ? group.parent
      : uses.get(name);
  const subjects = lookup?.children.slice(1, 2) ?? [];
  const outer = group.parent?.kind === "pair" ? group.parent.children.slice(0, 1).filter(isLiteral) : [];
  const [sample] = keysOf([{ ...group, value: "1000" }], subjects, names);
  return rows.flatMap(([at, cells]) => {
    const answer = answerOf(cells.at(-1), names);
    const given = cells
      .slice(0, -1)
      .map((cell) => (cell.kind === "pair" ? (cell.children.at(-1) ?? cell) : cell));
    const literals = given.flatMap((cell) =>
      cell.kind === "name" && at.kind === "pair" && lookup && !definitionOf(cell, names)
        ? cell
        : (constantOf(cell, names) ?? []),
    );
    if (!answer || !sample || literals.length === 0) return [];
    const keys = [
      ...(at.kind === "pair" ? outer.filter(({ kind }) => kind === "number") : []),
      ...literals,
    ].map((literal): Key => {
      const by = sample.by === "size" && !/^\d+$/.test(literal.value) ? "whole" : sample.by;
      return { at: literal, value: literal.value, by, subject: `${sample.subject} ${name}` };
    });
    const owner = enclosing(lookup ?? group, "function");
    return { at, keys, answer, group, isEntry: true, owner, edit: spoiling(keys) };
  });
}

/** Where each table is first looked into, by its name. */
function lookupsIn(terms: Term[]): Map<string, Term> {
  const lookups = terms.filter(
    ({ kind, value }) =>
      kind === "index" || (kind === "call" && /^(get|fetch|getOrDefault|dig)$/.test(value)),
  );
  return new Map(
    lookups.toReversed().flatMap((term) => (term.children[0]?.value ? [[term.children[0].value, term]] : [])),
  );
}

function inFunction(at: Term, keys: Key[], answer: string[] | null, edit: Edit | null): Shortcut {
  const owner = enclosing(at, "function");
  return { at, keys, answer, group: owner ?? at.parent ?? at, isEntry: false, owner, edit };
}

/** The condition stays in place, since Go refuses an unused variable or import. */
function forcing(condition: Term, outcome: boolean): Edit | null {
  if (termsIn(condition).some(({ type }) => type === "let_condition")) return null;
  const { file, start, end } = condition;
  const [never, always] = file.path.endsWith(".py") ? ["False and", "True or"] : ["false &&", "true ||"];
  return { path: file.path, start, end, text: `(${outcome ? always : never} (${textOf(condition)}))` };
}

/** Makes a key one that no test gives, which keeps its type and the commas around it. */
function spoiling(keys: Key[]): Edit | null {
  const at = keys.findLast((key) => key.at.kind !== "keyword" && /\w/.test(key.value))?.at;
  if (!at) return null;
  const text = textOf(at).replace(at.kind === "number" ? /\d+/ : /(?<!\\)\w(?=\W*$)/, "$&917");
  return { path: at.file.path, start: at.start, end: at.end, text };
}
