import { cellsIn, isDataFile } from "./data-files.ts";
import { definitionOf, indexNames, type Names, parametersOf } from "./names.ts";
import { childAt, enclosing, isLiteral, type Term, termsIn, textOf } from "./terms.ts";

/** One assertion of a test, or one row of a table of cases. */
export type Example = {
  at: Term;
  /** Whether the base had it, before the change was written. */
  isOld: boolean;
  /** Every literal of it. Which of a row's are inputs is not known. */
  values: string[];
  inputs: string[];
  expected: string[];
  /** What the test did before it asserted. */
  setup: string[];
  /** The lengths and sums of its inputs. */
  sizes: string[];
  fields: string[];
  callees: string[];
};

const asserting =
  /^(assert|debug_assert|refute|expect|should|must_|wont_|verify$|check$|eql?$|be(_|$)|is$|ok$|same$|(deep|strict|not)\w*Equal|[eE]quals?$|EqualValues$|is(Equal|True|False|Close)|contains?Exactly|throws$|raises$|True$|False$|InDelta$)/;
const transparent = /^(Some|Ok|of|asList|approx|from|String|resolves|DeepEqual)$/;
const maxValues = 200;

export function findExamples(root: Term, isOld: boolean): Example[] {
  const terms =
    root.file.path.endsWith(".rs") && !/(^|\/)tests?(\/|\.rs)/.test(root.file.path)
      ? termsIn(root)
          .filter(isInlineTest)
          .flatMap((test) => termsIn(test))
      : termsIn(root);
  const names = indexNames(terms);
  const examples: Example[] = [];
  let covered = 0;
  for (const term of terms) {
    if (term.start >= covered && isAssertion(term)) {
      if (
        !termsIn(term).some(
          ({ kind, children }) =>
            kind === "function" && children.some((body) => body.kind === "block" && body.children.length > 1),
        )
      )
        covered = term.end;
      examples.push(fromAssertion(term, names, isOld));
    } else if (term.type === "element_value_array_initializer")
      for (const row of term.children)
        examples.push(
          fromRow(row, cellsIn(row.file, row.start + (row.kind === "text" ? 1 : 0), row.end), names, isOld),
        );
    else if (isRow(term)) examples.push(fromRow(term, [term], names, isOld));
    else if (term.type === "template_string" && term.parent?.value === "each")
      examples.push(...fromTemplate(term, names, isOld));
  }
  return examples.filter(({ values }) => values.length > 0 && values.length <= maxValues);
}

/** A row of a table does not say which function it is for, so the code after the table is asked. */
export function exercises({ callees, at }: Example, name: string): boolean {
  const table = at.kind === "list" ? at.parent : null;
  return (
    callees.includes(name) || Boolean(table?.file.text.slice(table.end, table.end + 500).includes(`${name}(`))
  );
}

/** A Rust item under `#[test]` or `#[cfg(test)] mod`, or Vitest's tests in source. */
export function isInlineTest(term: Term): boolean {
  if (term.kind === "branch") return /^if \(import\.meta\.vitest\)/.test(textOf(term));
  if (term.type !== "mod_item" && term.type !== "function_item") return false;
  const siblings = term.parent?.children ?? [];
  const marker = term.type === "mod_item" ? /cfg\((all\()?test\b/ : /^#\[(\w+::)?(test|rstest|test_case)\b/;
  for (
    let at = siblings.indexOf(term) - 1, each = siblings[at];
    each?.type === "attribute_item";
    each = siblings[--at]
  )
    if (marker.test(textOf(each))) return true;
  return false;
}

export function isAssertion(term: Term): boolean {
  if (term.kind === "call") return asserts(term) || /^(assert|require)\./.test(textOf(term));
  if (term.type === "assert_statement") return true;
  const body = term.kind === "branch" && childAt(term, "consequence");
  return Boolean(body && /^\W*(\w+\.(Error|Fatal|Fail)|throw |raise |panic|fail)/.test(textOf(body)));
}

function asserts(call: Term): boolean {
  return (
    asserting.test(call.value) || (/^(not_)?to/.test(call.value) && /^(await )?expect/.test(textOf(call)))
  );
}

function isRow(term: Term): boolean {
  const { kind, parent, children } = term;
  if (kind === "pair")
    return children[0]?.kind !== "name" || parent?.children.every((each) => each.kind === "pair") === true;
  if (kind === "list")
    return (
      children.length > 1 &&
      (parent?.kind !== "call" || isDataFile(term.file.path) || /of|asList/.test(parent.value))
    );
  // A helper of the tests' own, such as `check("a", 1)`, or `Arguments.of("a", 1)`.
  const given = children.filter(({ field }) => field !== "receiver");
  return (
    kind === "call" &&
    given.length > 1 &&
    given.every((each) => each.kind !== "function") &&
    /block|list|other/.test(parent?.kind ?? "")
  );
}

function fromAssertion(at: Term, names: Names, isOld: boolean): Example {
  const example = blank(at, isOld);
  const parts =
    at.kind === "branch" ? [childAt(at, "initializer") ?? [], childAt(at, "condition") ?? at].flat() : [at];
  for (const part of parts) gather(part, example, names, false, new Set());
  const test = enclosing(at, "function");
  const isBefore = (term: Term): boolean => term.start < at.start && !isAssertion(term);
  const before = blank(at, isOld);
  const body = test && childAt(test, "body");
  const steps = body
    ? termsIn(body, (term) => isBefore(term) && term.parent?.kind !== "call").filter(
        (term) => term.kind === "call" && term.end <= at.start,
      )
    : [];
  const fixtures = ["setUp", "setup", "setup_method", ...(test ? parametersOf(test) : [])]
    .flatMap((name) => names.get(name) ?? [])
    .flatMap((each) => (each.kind === "function" ? (childAt(each, "body") ?? []) : []));
  for (const step of [...fixtures, ...steps.slice(-12)]) gather(step, before, names, true, new Set());
  const hasOwn = example.inputs.length > 0;
  const sizes = [...example.sizes, ...(hasOwn ? [] : before.sizes)];
  return { ...example, setup: before.inputs.slice(0, maxValues), sizes };
}

function fromRow(at: Term, parts: Term[], names: Names, isOld: boolean): Example {
  const example = blank(at, isOld);
  for (const part of parts) gather(part, example, names, true, new Set());
  const last = blank(at, isOld);
  const cell = (parts.length > 1 ? parts : at.children).at(-1);
  if (cell) gather(cell, last, names, true, new Set());
  return { ...example, expected: last.values };
}

function fromTemplate(table: Term, names: Names, isOld: boolean): Example[] {
  const rows: Term[][] = [];
  for (const part of table.children)
    if (part.type === "template_substitution") rows.at(-1)?.push(part);
    else if (textOf(part).includes("\n")) rows.push([]);
  return rows.flatMap((row) => (row[0] ? fromRow(row[0], row, names, isOld) : []));
}

function gather(term: Term, example: Example, names: Names, isInput: boolean, seen: Set<Term>): void {
  if (seen.has(term) || example.values.length > maxValues) return;
  seen.add(term);
  const { kind, value, children } = term;
  if (isLiteral(term)) {
    const plain = /InlineSnapshot$/.test(term.parent?.value ?? "") ? value.replace(/^"(.*)"$/s, "$1") : value;
    example.values.push(plain);
    (isInput ? example.inputs : example.expected).push(plain);
    if (isInput && kind === "text")
      example.sizes.push(String(value.length), String(value.split(/\s+/).length));
    return;
  }
  if (kind === "name" || kind === "member") {
    const definition = definitionOf(term, names);
    if (definition && definition.kind !== "function") gather(definition, example, names, isInput, seen);
  }
  const isUnderTest = kind === "call" && !asserts(term) && !transparent.test(value);
  if (isUnderTest) example.callees.push(value);
  if (isInput && (kind === "list" || kind === "call")) {
    const items = children.filter(({ field }) => field !== "receiver");
    const sum = items.reduce((total, item) => total + Number(item.value), 0);
    example.sizes.push(String(items.length), String(sum));
  }
  const key = kind === "pair" && children[0]?.kind === "name" ? children[0] : null;
  if (key) example.fields.push(key.value);
  for (const child of kind === "member" || kind === "index" ? children.slice(0, 1) : children)
    if (child !== key) gather(child, example, names, isInput || isUnderTest, seen);
}

function blank(at: Term, isOld: boolean): Example {
  return { at, isOld, values: [], inputs: [], expected: [], setup: [], sizes: [], fields: [], callees: [] };
}
