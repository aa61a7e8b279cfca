import { childAt, enclosing, holds, isLiteral, type Term, termsIn, textOf } from "./terms.ts";

/** Every binding, update and function of some files, by the name that it sets. */
export type Names = Map<string, Term[]>;

const maxHops = 6;
const maxLiterals = 500;
/** Constants that are built of each other would otherwise take exponential time. */
const constants = new WeakMap<Term, Term[] | null>();

export function indexNames(terms: Term[]): Names {
  const names: Names = new Map();
  for (const term of terms) {
    const isSetting = term.kind === "binding" || term.kind === "update";
    const alias = term.type === "pair_pattern" && childAt(term, "value")?.value;
    const name = isSetting ? targetOf(term)?.value : term.kind === "function" ? term.value : alias;
    if (name) names.get(name)?.push(term) ?? names.set(name, [term]);
  }
  return names;
}

export function targetOf(binding: Term): Term | undefined {
  return childAt(binding, "name", "left", "pattern", "property") ?? binding.children[0];
}

/** What a name, a member or a callee stands for. Null for a parameter, and for a variable that is counted up. */
export function definitionOf(use: Term, names: Names): Term | null {
  const found = names.get(use.value);
  if (!found || !["name", "member", "call"].includes(use.kind)) return null;
  const owner =
    use.kind === "name"
      ? undefined
      : use.children.find(({ field }) => use.kind === "member" || field === "receiver");
  if (
    owner &&
    !/^(this|self|cls|static|[A-Z]\w*)$/.test(owner.value || textOf(owner)) &&
    !/^[A-Z]/.test(use.value)
  )
    return null;
  const seen = found.filter((each) => {
    const scope = enclosing(each, "function");
    return !scope || isField(each) || (holds(scope, use) && each.end <= use.start);
  });
  const near = seen.filter(({ file }) => file === use.file);
  const setting = near.findLast(({ end }) => end <= use.start) ?? near[0] ?? seen[0];
  if (!setting || near.some(({ kind }) => kind === "update")) return null;
  const scope = enclosing(use, "function");
  if (use.kind === "name" && scope && !holds(scope, setting) && parametersOf(scope).includes(use.value))
    return null;
  if (setting.kind === "function" || setting.type === "pair_pattern") return setting;
  const value = setting.children.at(-1);
  return value && value !== targetOf(setting) && value.field !== "type" && !holds(value, use) ? value : null;
}

export function isField(setting: Term): boolean {
  const target = setting.kind === "function" ? undefined : targetOf(setting);
  return target?.kind === "member" || /^(instance|class|global)_variable$/.test(target?.type ?? "");
}

export function parametersOf(fn: Term): string[] {
  const list = childAt(fn, "parameters", "parameter");
  const names = list ? termsIn(list, ({ field }) => field !== "type" && field !== "value") : [];
  return names.flatMap(({ kind, value }) =>
    kind === "name" && !/^(self|cls|this)$/.test(value) ? value : [],
  );
}

export function nameOf(fn: Term): string {
  const { parent } = fn;
  return (
    fn.value ||
    (parent &&
      /binding|pair/.test(parent.kind) &&
      parent.children.length > 1 &&
      (childAt(parent, "key") ?? targetOf(parent))?.value) ||
    ""
  );
}

/** The value that a body ends with: what it returns, assigns or evaluates last. */
export function resultOf(body: Term | undefined): Term | undefined {
  if (body?.kind === "function") return resultOf(childAt(body, "body"));
  if (body?.kind === "block") return lastOf(body.children);
  const isPassedOn = body?.kind === "return" || body?.kind === "binding";
  return isPassedOn || (body?.type === "argument_list" && body.children.length === 1)
    ? resultOf(body?.children.at(-1))
    : body;
}

export function lastOf(statements: Term[]): Term | undefined {
  const last = statements.findLast(({ type }) => type !== "break_statement");
  return resultOf(statements.find(({ kind }) => kind === "return") ?? last);
}

/** The literals that a term is made of, through constants and helpers. Null if it depends on anything else. */
export function constantOf(term: Term, names: Names, hops = 0): Term[] | null {
  if (isLiteral(term)) return [term];
  if (!constants.has(term)) constants.set(term, literalsIn(term, names, hops));
  return constants.get(term) ?? null;
}

function literalsIn(term: Term, names: Names, hops: number): Term[] | null {
  const definition = hops < maxHops ? definitionOf(term, names) : null;
  if (definition?.kind === "function") {
    if (term.kind !== "call" || term.children.every(({ field }) => field === "receiver")) {
      const result = resultOf(definition);
      return result ? constantOf(result, names, hops + 1) : null;
    }
  } else if (definition && term.kind !== "call") return constantOf(definition, names, hops + 1);
  if (term.kind === "name" || term.kind === "member") return /^[A-Z]/.test(textOf(term)) ? [] : null;
  if (/^(function|throw|branch|index|update)$/.test(term.kind) || term.type === "pair_pattern") return null;
  const literals: Term[] = [];
  for (const part of term.kind === "pair" && term.children[0]?.kind === "name"
    ? term.children.slice(1)
    : term.children) {
    const inner = constantOf(part, names, hops);
    if (inner === null) return null;
    literals.push(...inner.slice(0, maxLiterals - literals.length));
  }
  return literals;
}

/** What arithmetic on constants comes to, such as `Some(75 * 60)`. NaN for anything else. */
export function amountOf(term: Term | undefined, names: Names, hops = 0): number {
  if (!term || hops > maxHops) return Number.NaN;
  if (term.kind === "number") return Number(term.value);
  const [left, right] = term.children;
  if (term.kind === "call" && /^(Some|Ok)$/.test(term.value)) return amountOf(left, names, hops + 1);
  if (term.kind !== "operation") return amountOf(definitionOf(term, names) ?? undefined, names, hops + 1);
  const [a, b] = [amountOf(left, names, hops + 1), amountOf(right, names, hops + 1)];
  return { "+": a + b, "-": a - b, "*": a * b, "/": a / b }[term.value] ?? Number.NaN;
}

/** A term, and whatever its names stand for. */
export function withDefinitions(term: Term, names: Names): Term[] {
  const found = new Set([term]);
  for (const each of found) {
    if (found.size > 12) break;
    for (const inner of termsIn(each)) {
      const definition = inner.field === "property" ? null : definitionOf(inner, names);
      if (definition && !holds(definition, term)) found.add(definition);
    }
  }
  return [...found];
}
