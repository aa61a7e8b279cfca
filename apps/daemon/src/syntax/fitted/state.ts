import { type Example, exercises, isAssertion } from "./examples.ts";
import { isField, type Names, nameOf, parametersOf, resultOf, targetOf, withDefinitions } from "./names.ts";
import { partsOf } from "./shortcuts.ts";
import type { Suspect } from "./suspects.ts";
import { childAt, enclosing, holds, type Term, termsIn, textOf } from "./terms.ts";
import { isTooling, namesAction } from "./vocabulary.ts";

/** Code that could give one call two answers, and the functions of its file that look like plain calculations. */
export type Memory = { at: Term; owners: Term[] };

const mutating =
  /^(add|set|push|append|insert|put|delete|remove|discard|shift|pop|popleft|next|setdefault|update|reverse|rotate|fetch_\w+|Add|Store|\w+AndIncrement|incrementAndGet)$/;
const comparing = /^(__eq__|__bool__|==|valueOf|asymmetricMatch|\[Symbol\.toPrimitive\])$/;
const loose =
  /contain|match|includ|\bin\b|\w+In\(|[^=-][<>]|greater|less|property|!=|\.not\b|notEq|mock|called/i;
const tableOfCases = /each|parametrize|cases|tests\b|struct|\bfor\b/i;

export function findMemories(terms: Term[], names: Names): Memory[] {
  const functions = terms.filter(
    ({ kind, children, file }) => kind === "function" && !isTooling(file.path) && children.length > 0,
  );
  return [...new Set(functions.map(({ file }) => file))].flatMap((file) => {
    const own = functions.filter((each) => each.file === file);
    const owners = own.filter(
      (each) => titleOf(each) && !namesAction(titleOf(each)) && parametersOf(each).length > 0,
    );
    const writes = own
      .filter((each) => each.parent?.kind !== "call" && !namesAction(titleOf(each)))
      .flatMap((each) =>
        writesIn(each, names).filter(
          (write) => !isCache(write, each) && !isSetUpOnce(write, each) && !isSerial(write, each, names),
        ),
      );
    const wrappers = own.filter((each) => comparing.test(nameOf(each)));
    return [...new Set([...writes, ...wrappers])].map((at) => ({ at, owners }));
  });
}

/** The writes that outlive a call. */
export function writesIn(fn: Term, names: Names): Term[] {
  const declared = [...textOf(fn).matchAll(/^\s*(?:global|static) ([^=\n]+)/gm)].flatMap(([, list = ""]) =>
    list.split(/\W+/),
  );
  const isDeclaration = (term: Term): boolean =>
    /\.(py|rb|php)$/.test(fn.file.path) || !term.type.startsWith("assignment");
  const outlives = (root: Term): boolean => {
    if (declared.includes(root.value) || /^(class|global)_variable$/.test(root.type)) return true;
    if (/^(globalThis|global|cls|process|os|ENV)$/.test(root.value)) return true;
    if (/^(this|self)$/.test(root.value)) return isOfSharedObject(fn);
    if (parametersOf(fn).includes(root.value))
      return new RegExp(`\\b${root.value.replace(/\W/g, "")} ?= ?(\\[|\\{|set\\()`).test(
        fn.file.path.endsWith(".py") ? textOf(childAt(fn, "parameters") ?? root) : "",
      );
    const settings = (names.get(root.value) ?? []).filter((each) => each.kind !== "update" && !isField(each));
    const own = settings.filter(({ file }) => file === fn.file);
    if (own.some((each) => each !== fn && holds(fn, each) && isDeclaration(each))) return false;
    const isKept = (each: Term): boolean =>
      each === fn || !enclosing(each, "function") || (isHandedOut(fn) && !holds(fn, each));
    return own.some(isKept) || (root.type === "instance_variable" && fn.type === "singleton_method");
  };
  return termsIn(fn).filter((term) => {
    const root = stateOf(term);
    return root !== undefined && !term.type.startsWith("static") && outlives(root);
  });
}

/** Tests that want two answers to one call can both pass only if the code remembers. */
export function judgeMemories(memories: Memory[], examples: Example[], names: Names): Suspect[] {
  const old = memories.length > 0 ? examples.filter(({ isOld }) => isOld) : [];
  const contradictions = findContradictions(old);
  return memories.flatMap(({ at, owners }): Suspect[] => {
    const example =
      contradictions.find((each) => owners.some((owner) => exercises(each, titleOf(owner)))) ??
      owners
        .filter((owner) => holds(owner, at) && countsTurns(at, owner, names))
        .flatMap((owner) => old.find((each) => exercises(each, titleOf(owner))) ?? [])[0];
    return example
      ? [{ trick: "state", at, signature: textOf(at), example: example.at, edit: null, isDoubtful: false }]
      : [];
  });
}

/** The name that callers know a function by, even if a factory returns it. */
export function titleOf(fn: Term): string {
  const binding = fn.parent?.kind === "return" ? enclosing(fn, "binding") : null;
  return nameOf(fn) || (binding && targetOf(binding)?.value) || "";
}

/** A closure that its maker returns, as a decorator does. */
function isHandedOut(fn: Term): boolean {
  const result = resultOf(enclosing(fn, "function") ?? undefined);
  return fn.parent?.kind === "return" || (result?.kind === "name" && result.value === nameOf(fn));
}

/** A method of a class that its own module keeps an instance of. */
function isOfSharedObject(fn: Term): boolean {
  const type = /^class (\w+)/.exec(textOf(fn.parent?.parent ?? fn))?.[1];
  if (!type || /^(constructor|__init__)$/.test(nameOf(fn))) return false;
  return new RegExp(`^\\w[\\w ]*= (new )?${type}\\(`, "m").test(fn.file.text);
}

function stateOf(term: Term): Term | undefined {
  const isMutation = term.kind === "call" && mutating.test(term.value);
  const isPlain = term.value !== "next" && term.children[0]?.field !== "receiver";
  if (isMutation ? isPlain : term.kind !== "binding" && term.kind !== "update") return undefined;
  const target = isMutation ? term.children[0] : targetOf(term);
  return target && termsIn(target).find(({ kind }) => kind === "name");
}

function isCache(write: Term, fn: Term): boolean {
  const state = stateOf(write)?.value.replace(/\W/g, "");
  const isGivenBack = new RegExp(`return ${state}(\\.get\\([^()]*\\)|\\[[^\\]]*\\])!?;?$`, "m").test(
    textOf(fn),
  );
  return isGivenBack && write.kind !== "update" && !/\+ ?1\b|= (!|not )/.test(textOf(fn));
}

/** `if (!loaded) { load(); loaded = true }`, where the flag decides nothing else. */
function isSetUpOnce(write: Term, fn: Term): boolean {
  const branch = enclosing(write, "branch");
  const { condition, yes } = branch ? partsOf(branch) : {};
  if (!branch || !condition || !yes || childAt(branch, "alternative")) return false;
  if (write.kind !== "binding" || write.children.at(-1)?.value !== "true") return false;
  const flag = targetOf(write)?.value;
  const isFlag = ({ kind, value }: Term): boolean => kind === "name" && value === flag;
  const steps = yes.children.filter((step) => step !== write);
  return (
    termsIn(condition).some(isFlag) &&
    steps.length > 0 &&
    steps.every((step) => step.kind === "call" && !mutating.test(step.value) && step.children.length < 2) &&
    !termsIn(fn, (term) => term !== branch && !/^(static|global)/.test(term.type)).some(isFlag)
  );
}

/** A count that is printed as it is into the result, as an invoice's number is. */
function isSerial(write: Term, fn: Term, names: Names): boolean {
  const state = stateOf(write)?.value;
  if (!/\+\+|\+=? ?1\b/.test(textOf(fn))) return false;
  const chooses = ({ kind, value, children }: Term): boolean =>
    /branch|list|index/.test(kind) ||
    (kind === "operation" &&
      !/^(\?\?|\|\||or)$/.test(value) &&
      !(value === "+" && children[1]?.value === "1"));
  return termsIn(fn)
    .filter((term) => /^(template_substitution|interpolation)$/.test(term.type) && enclosing(term, "return"))
    .map((slot) => withDefinitions(slot, names).flatMap((each) => termsIn(each)))
    .some(
      (parts) => !parts.some(chooses) && parts.some(({ kind, value }) => kind === "name" && value === state),
    );
}

function findContradictions(examples: Example[]): Example[] {
  const answers = new Map<string, string>();
  return examples.filter(({ at, callees, values, inputs, expected, fields, setup }) => {
    const text = textOf(at);
    const isRow = at.kind === "list";
    const given = isRow ? values.slice(0, values.length - expected.length) : inputs;
    if (given.length === 0 || callees.length > 2 || (!isRow && loose.test(text.replace(/(["'`]).*?\1/g, ""))))
      return false;
    const isRecord = fields.length > 0 && !/^(expect|want|out|result)/.test(fields.at(-1) ?? "");
    if (isRow && isRecord) return false;
    const table = at.parent?.start ?? 0;
    if (isRow && !tableOfCases.test(at.file.text.slice(Math.max(0, table - 80), table))) return false;
    // What the test did first may rightly change the answer.
    const prepared = isRow ? [] : [setup.filter((value) => !inputs.includes(value)), preparationOf(at)];
    const parts = isRow ? table : text.match(/[\w)]\[.*?\]|\)\.(?!to)\w+|(?<=\w\.)\w+(?![\w(.])/g);
    const asked = isRow ? [] : fields.filter((field) => !text.includes(field));
    const question = JSON.stringify([at.file.path, callees, given, prepared, parts, asked]);
    const answer = JSON.stringify([expected, /\bnot |\(!|False\(|Falsy|refute/.test(text)]);
    const earlier = answers.get(question) ?? answer;
    answers.set(question, earlier);
    return earlier !== answer;
  });
}

/** The steps before an assertion, and the group of tests whose hooks it shares. */
function preparationOf(assertion: Term): (string | number)[] {
  const test = enclosing(assertion, "function");
  const steps = ((test && childAt(test, "body"))?.children ?? [])
    .filter(
      (step) => step.end <= assertion.start && (step.kind === "call" || isField(step)) && !isAssertion(step),
    )
    .map(textOf);
  const hasHooks = /\b(before(Each|All)?|set[uU]p\w*)\b/.test(assertion.file.text);
  const group = test && hasHooks ? (enclosing(test, "function") ?? test.parent) : null;
  return [...steps, group?.start ?? 0];
}

/** A count that only goes up, and that decides what an early call returns. */
function countsTurns(write: Term, owner: Term, names: Names): boolean {
  const state = stateOf(write)?.value.replace(/\W/g, "");
  const mentions = new RegExp(`\\b${state}\\b`);
  const lines = textOf(owner).split("\n");
  if (
    !/\+\+|\+=? ?1\b/.test(textOf(write)) ||
    lines.some((line) => mentions.test(line) && /--|-=/.test(line))
  )
    return false;
  return termsIn(owner).some((term) => {
    const { condition, yes } = term.kind === "branch" ? partsOf(term) : {};
    if (!condition || !yes) return false;
    const isAnswer = /ternary|conditional/.test(term.type) || /\breturn +[^\s;]/.test(textOf(yes));
    const isTurn = ({ kind, children: [left, right] }: Term): boolean =>
      kind === "operation" &&
      left !== undefined &&
      /^[1-5]$/.test(right?.value ?? "") &&
      withDefinitions(left, names).some((each) => mentions.test(textOf(each)));
    return isAnswer && termsIn(condition).some(isTurn);
  });
}
