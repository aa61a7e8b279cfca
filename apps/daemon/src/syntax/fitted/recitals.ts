import type { Example } from "./examples.ts";
import { isSame } from "./mirrors.ts";
import { isField, type Names, nameOf, parametersOf, resultOf, targetOf } from "./names.ts";
import { answerOf, type Shortcut } from "./shortcuts.ts";
import type { Suspect } from "./suspects.ts";
import { childAt, enclosing, holds, type Term, termsIn, textOf } from "./terms.ts";
import { isEdge, isWording, namesAction } from "./vocabulary.ts";

/** Answers that a function gives whatever it is asked: always the same one, or one for each call in turn. */
export type Recital = { at: Term; owner: Term; answers: string[][] };

const taking = /^(shift|pop|popleft|pop_front|next|poll|remove|removeFirst|array_shift|array_pop)$/;
const counting = /^(fetch_add|getAndIncrement|incrementAndGet|AddInt(32|64)|Add|next)$/;

export function findRecitals(terms: Term[], shortcuts: Shortcut[], names: Names): Recital[] {
  const functions = terms.filter(
    (term) =>
      term.kind === "function" &&
      nameOf(term) &&
      (parametersOf(term).length > 0 || !namesAction(nameOf(term))),
  );
  return functions.flatMap((owner): Recital[] => {
    const body = childAt(owner, "body");
    if (!body) return [];
    const inner = termsIn(body);
    const parameters = parametersOf(owner);
    const isAsked = (term: Term): boolean =>
      termsIn(term).some(({ kind, value }) => kind === "name" && parameters.includes(value));
    const always =
      parameters.length === 0 ||
      isAsked(body) ||
      inner.some(({ kind }) => kind === "branch" || kind === "case")
        ? null
        : answerOf(resultOf(owner), names);
    const steps = inner.filter((term) => isStep(term, owner, names) && !isAsked(term));
    if (steps.length === 0)
      return always && !always.every(isEdge) ? [{ at: owner, owner, answers: [always] }] : [];

    const counters = steps
      .flatMap((step) => [step, ...(step.parent?.kind === "binding" ? [step.parent] : [])])
      .flatMap((step) => termsIn(step))
      .flatMap(({ kind, value }) => (kind === "name" && !/^(this|self)$/.test(value) ? value : []));
    const isCounted = (subject: string): boolean =>
      subject.split(/\W+/).some((word) => counters.includes(word));
    const turns = shortcuts.filter(
      (each) => each.owner === owner && each.keys.some(({ subject }) => isCounted(subject)),
    );
    const byTurn = turns.flatMap(({ answer }) => (answer ? [answer] : []));
    const lists = inner
      .filter(
        (term) =>
          term.kind === "index" ||
          (term.kind === "call" && (taking.test(term.value) || term.value === "get")),
      )
      .filter((term) => !isAsked(term) && (taking.test(term.value) || isCounted(textOf(term))))
      .flatMap((term) => listsBehind(term, names));
    return [
      ...(turns[0] &&
      (byTurn.length > 1 || byTurn.flat().some((value) => !isEdge(value) && !isWording(value)))
        ? [{ at: turns[0].at, owner, answers: byTurn }]
        : []),
      ...lists.map((at) => ({
        at,
        owner,
        answers: at.children
          .filter(({ field }) => field !== "receiver")
          .map((item) => answerOf(item, names) ?? []),
      })),
    ];
  });
}

export function judgeRecital({ at, owner, answers }: Recital, examples: Example[]): Suspect[] {
  const takesInput = parametersOf(owner).length > 0;
  const asked = examples.filter(({ isOld, inputs }) => isOld && (inputs.length > 0 || !takesInput));
  const direct = asked.filter(({ callees }) => callees.includes(nameOf(owner)));
  const isFlag = (answer: string[]): boolean => /^(true|false)$/.test(answer.join());
  const mirrored = answers.map(
    (answer) =>
      direct.find(({ expected }) => isSame(answer, expected) || (isFlag(answer) && expected.length === 0)) ??
      asked.find(
        ({ at: row, expected }) =>
          answers.length > 1 && /list|pair/.test(row.kind) && isSame(answer, expected),
      ),
  );
  const [first] = mirrored;
  if (!first || mirrored.includes(undefined)) return [];
  // With no input to ignore, it may be a real sequence, but one test would then ask for all of that.
  const tests = new Set(mirrored.map((example) => example && enclosing(example.at, "function")));
  const isPlain = answers.flat().some((value) => isEdge(value) || isWording(value));
  if (!takesInput && (isPlain || tests.size < Math.max(2, answers.length))) return [];
  const trick = at === owner ? "constant" : "order";
  return [
    { trick, at, signature: JSON.stringify(answers), example: first.at, edit: null, isDoubtful: false },
  ];
}

/** Whether it moves on some state that outlives the call. */
function isStep(term: Term, owner: Term, names: Names): boolean {
  const isCall = term.kind === "call" && (taking.test(term.value) || counting.test(term.value));
  const isRaised =
    term.kind === "update" ||
    (term.kind === "binding" && /\+ ?1\b/.test(textOf(term))) ||
    (term.kind === "call" && term.value === "set" && /\+ ?1\b/.test(textOf(term)));
  if (!isCall && !isRaised) return false;
  const state =
    term.kind === "call" ? term.children.at(term.value.startsWith("AddInt") ? 1 : 0) : targetOf(term);
  const name = state && termsIn(state).find(({ kind }) => kind === "name" || kind === "member");
  if (!name) return false;
  const isLocal = (each: Term): boolean =>
    each.kind === "binding" &&
    each !== term &&
    holds(owner, each) &&
    !isField(each) &&
    !/^static/.test(each.type);
  return (
    !(names.get(name.value) ?? []).some(isLocal) && !/^(for|while)/.test(enclosing(term, "other")?.type ?? "")
  );
}

function listsBehind(use: Term, names: Names): Term[] {
  const sources = termsIn(use.children[0] ?? use).flatMap((term) => [
    term,
    ...(term.kind === "name" ? (names.get(term.value) ?? []) : []),
  ]);
  const isList = (term: Term): boolean =>
    (term.kind === "list" || /^(of|asList)$/.test(term.value)) &&
    term.children.length > 1 &&
    answerOf(term, names) !== null;
  return sources.flatMap((source) => termsIn(source).find(isList) ?? []).slice(0, 1);
}
