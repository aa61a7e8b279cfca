import { parse } from "smol-toml";
import { shellWord } from "../../text/shell-word.ts";

/** A commit's tracked paths, and the text of those among `detectionFiles`. */
export type Repository = { paths: string[]; contents: Record<string, string> };

export type Detection = { test?: string; setup?: string; build?: string; checks?: Record<string, string> };

export type Table = Record<string, unknown>;

export function hasFile(repo: Repository, ...paths: string[]): boolean {
  return paths.some((path) => repo.paths.includes(path));
}

export function readText(repo: Repository, path: string): string {
  return (repo.contents[path] ?? "").replace(/^\ufeff/, "");
}

/** A malformed manifest reads as empty: mending it may be the very task. */
export function readManifest(repo: Repository, path: string): Table {
  try {
    const text = readText(repo, path);
    return tableAt(path.endsWith(".json") ? JSON.parse(text) : parse(text));
  } catch {
    return {};
  }
}

/** The table under these keys, or an empty one. */
export function tableAt(value: unknown, ...keys: string[]): Table {
  const table = typeof value === "object" && value !== null ? (value as Table) : {};
  const [key, ...rest] = keys;
  return key === undefined ? table : tableAt(table[key], ...rest);
}

export function hasEntries(value: unknown): boolean {
  return Object.keys(tableAt(value)).length > 0;
}

export function inFolder(folder: string, command: string): string {
  return `(cd ${quote(folder.startsWith("-") ? `./${folder}` : folder)} && ${command})`;
}

export function quote(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : shellWord(word);
}
