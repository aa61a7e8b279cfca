import { type File, makeTerm, readTerms, type Term } from "./terms.ts";

const cell = /"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|((?:[^\s,;|:=[\]{}"']|:(?=\S)| (?![-=]>))+)|[-=]>/g;

export function isDataFile(path: string): boolean {
  return (
    /\.(json|jsonl|ndjson|ya?ml|toml|csv|tsv|txt|properties|ini|dat)$/.test(path) && !/lock\b/.test(path)
  );
}

/** Source or data. Data that is not JSON is read as rows of cells: a line each, or an item of a YAML list. */
export async function readFile(
  file: File,
  isWanted?: (start: number, end: number) => boolean,
): Promise<Term | null> {
  if (!isDataFile(file.path)) return readTerms(file, isWanted);
  if (file.path.endsWith(".json")) return readTerms(file);
  const isList = /\.ya?ml$/.test(file.path) && /^\s*- \w+:/m.test(file.text);
  const rows = [...file.text.matchAll(isList ? /- .*(\n +\w.*)*/g : /^[^#\n].*/gm)].map(
    ({ 0: row, index }) => {
      const cells = cellsIn(file, index, index + row.length);
      const children = isList ? cells.filter(({ end }) => file.text[end] !== ":") : cells;
      return makeTerm(file, { kind: "list", start: index, end: index + row.length, children });
    },
  );
  return makeTerm(file, { kind: "list", start: 0, end: file.text.length, children: rows });
}

export function cellsIn(file: File, from: number, to: number): Term[] {
  return [...file.text.slice(from, to).matchAll(cell)].flatMap(
    ({ 0: all, 1: double, 2: single, 3: bare, index }) => {
      const text = double ?? single ?? (bare?.trim() || undefined);
      if (text === undefined) return [];
      const value = /^-?\d+\.\d+$/.test(text) ? String(Number(text)) : text;
      return makeTerm(file, { kind: "text", value, start: from + index, end: from + index + all.length });
    },
  );
}
