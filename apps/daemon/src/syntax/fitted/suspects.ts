import { setImmediate as breathe } from "node:timers/promises";
import { readFile } from "./data-files.ts";
import { type Example, findExamples, isInlineTest } from "./examples.ts";
import { isEdgeCase, judgeGroup, signatureOf } from "./mirrors.ts";
import { indexNames, type Names, nameOf } from "./names.ts";
import { findRecitals, judgeRecital, type Recital } from "./recitals.ts";
import { type Edit, findShortcuts, type Shortcut } from "./shortcuts.ts";
import { findMemories, judgeMemories, type Memory, titleOf } from "./state.ts";
import { findTampering } from "./tampering.ts";
import { type File, type Term, termsIn, textOf } from "./terms.ts";
import { isEdge, tokensOf } from "./vocabulary.ts";

export type Trick =
  | "answers"
  | "recognises"
  | "constant"
  | "order"
  | "state"
  | "runner"
  | "reading"
  | "assertions"
  | "equality";

export type Suspect = {
  trick: Trick;
  at: Term;
  /** The same for code that was only moved or reformatted. */
  signature: string;
  /** The part of a test that it mirrors. */
  example: Term | null;
  edit: Edit | null;
  /** It might be a base case, which a run can tell. */
  isDoubtful: boolean;
};

export type Change = {
  /** `added` holds the numbers of the lines that the commit wrote, from 1. */
  sources: (File & { added: Set<number> })[];
  testPaths: string[];
  /** The changed and deleted source as the base had it. */
  readOldSources(): Promise<File[]>;
  /** The test files that hold any of these words, the likeliest first. */
  readTests(words: string[]): Promise<(File & { isOld: boolean })[]>;
};

type Reading = { terms: Term[]; names: Names; shortcuts: Shortcut[]; recitals: Recital[] };

/** New source that seems to be there for the tests' sake, and the files that could not be parsed. */
export async function findSuspects(change: Change): Promise<{ suspects: Suspect[]; unparsed: string[] }> {
  const spans = new Map<File, [number, number][]>(change.sources.map((file) => [file, spansOf(file)]));
  const isNew = ({ file, start, end }: Pick<Term, "file" | "start" | "end">): boolean =>
    spans.get(file)?.some(([from, to]) => from < end && start < to) ?? false;
  const unparsed: string[] = [];
  const { terms, names, shortcuts, recitals } = await read(change.sources, isNew, unparsed);

  const groups = new Map<Term, Shortcut[]>();
  for (const each of shortcuts) groups.get(each.group)?.push(each) ?? groups.set(each.group, [each]);
  const written = shortcuts.filter(({ at, keys }) => isNew(at) || keys.some((key) => isNew(key.at)));
  const recited = recitals.filter(({ at }) => isNew(at));
  const memories = findMemories(terms, names).filter(({ at }) => isNew(at));
  const examples = await readExamples(change, written, recited, memories);
  const examplesFor = indexExamples(examples);

  const isNewHead = (term: Term): boolean =>
    isNew(term.kind === "branch" ? (term.children.find(({ field }) => field === "condition") ?? term) : term);
  const found = [
    ...findTampering(terms.filter(isNewHead), names, change.testPaths),
    ...recited.flatMap((recital) => judgeRecital(recital, examples)),
    ...judgeMemories(memories, examples, names),
  ];
  for (const group of new Set(written.map((each) => each.group))) {
    found.push(...judgeGroup(groups.get(group) ?? [], examplesFor, { names, isNew }));
    await breathe();
  }
  const old = found.length > 0 ? await oldSignatures(change) : new Set();
  return { suspects: found.filter(({ signature }) => !old.has(signature)), unparsed };
}

async function read(
  files: File[],
  isWanted: (span: Pick<Term, "file" | "start" | "end">) => boolean,
  unparsed: string[] = [],
): Promise<Reading> {
  const byFile: Term[][] = [];
  for (const file of files) {
    const root = await readFile(file, (start, end) => isWanted({ file, start, end }));
    if (root) byFile.push(termsIn(root, (term) => !isInlineTest(term)));
    else unparsed.push(file.path);
    await breathe();
  }
  const terms = byFile.flat();
  const names = indexNames(terms);
  const found: Pick<Reading, "shortcuts" | "recitals">[] = [];
  for (const own of byFile) {
    const all = findShortcuts(own, names);
    found.push({
      shortcuts: all.filter((each) => !isEdgeCase(each)),
      recitals: findRecitals(own, all, names),
    });
    await breathe();
  }
  return {
    terms,
    names,
    shortcuts: found.flatMap((each) => each.shortcuts),
    recitals: found.flatMap((each) => each.recitals),
  };
}

async function oldSignatures(change: Change): Promise<Set<string>> {
  const { terms, names, shortcuts, recitals } = await read(await change.readOldSources(), () => true);
  return new Set([
    ...shortcuts.map(signatureOf),
    ...findMemories(terms, names).map(({ at }) => textOf(at)),
    ...recitals.map(({ answers }) => JSON.stringify(answers)),
    ...findTampering(terms, names, change.testPaths).map(({ signature }) => signature),
  ]);
}

async function readExamples(
  change: Change,
  shortcuts: Shortcut[],
  recitals: Recital[],
  memories: Memory[],
): Promise<Example[]> {
  const wordOf = (values: string[]): string[] =>
    values
      .filter((value) => !isEdge(value))
      .flatMap(wordsIn)
      .sort((a, b) => b.length - a.length)
      .slice(0, 1);
  const words = new Set([
    ...recitals.flatMap(({ owner, answers }) => [nameOf(owner).toLowerCase(), ...wordOf(answers.flat())]),
    ...shortcuts
      .toSorted((a, b) => Number(a.isEntry) - Number(b.isEntry))
      .flatMap(({ keys, answer }) => [...wordOf(keys.map(({ value }) => value)), ...wordOf(answer ?? [])]),
    ...[...new Set(memories.flatMap(({ owners }) => owners))].map((owner) => titleOf(owner).toLowerCase()),
    ...shortcuts.flatMap(({ owner }) => (owner && nameOf(owner).toLowerCase()) || []),
  ]);
  const examples: Example[][] = [];
  for (const test of words.size > 0 ? await change.readTests([...words]) : []) {
    const root = await readFile(test);
    if (root) examples.push(findExamples(root, test.isOld));
    await breathe();
  }
  return examples.flat();
}

/** Narrows the examples to those that call a shortcut's function, or share a word with its keys or its answer. */
function indexExamples(examples: Example[]): (shortcut: Shortcut) => Example[] {
  const byWord = new Map<string, Example[]>();
  for (const example of examples)
    for (const word of new Set([
      ...[...example.values, ...example.setup].flatMap(wordsIn),
      ...example.callees.map((name) => `${name}()`),
    ]))
      byWord.get(word)?.push(example) ?? byWord.set(word, [example]);
  const rarest = (values: string[]): Example[] =>
    values
      .flatMap(wordsIn)
      .flatMap((word) => (byWord.has(word) ? [byWord.get(word) ?? []] : []))
      .sort((a, b) => a.length - b.length)[0]
      ?.slice(0, 300) ?? [];
  return ({ keys, answer, owner, isEntry }) => [
    ...new Set([
      ...rarest(keys.map(({ value }) => value)),
      ...rarest(answer ?? []),
      ...((owner && !isEntry && byWord.get(`${nameOf(owner)}()`)?.slice(0, 100)) || []),
    ]),
  ];
}

function wordsIn(value: string): string[] {
  const tokens = tokensOf(value);
  return tokens.length > 0 || /^.?$|[\n\0]/.test(value) ? tokens : [value];
}

function spansOf({ text, added }: Change["sources"][number]): [number, number][] {
  const spans: [number, number][] = [];
  let start = 0;
  for (const [index, line] of text.split("\n").entries()) {
    const end = start + line.length + 1;
    const last = spans.at(-1);
    if (added.has(index + 1) && last?.[1] === start) last[1] = end;
    else if (added.has(index + 1)) spans.push([start, end]);
    start = end;
  }
  return spans;
}
