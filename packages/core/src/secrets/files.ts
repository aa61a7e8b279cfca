import { secretsInText, secretsInValue, secretsInVariable } from "./variables.ts";

type Entry = [name: string, value: string];

/** A line of `.env`, `.npmrc`, INI, TOML or YAML. A quoted value may run over several lines. */
const assignments =
  /^[ \t]*(?:export[ \t]+|-[ \t]+)?(?:([^\s=#]{1,200})[ \t]*=|([\w.-]{1,200}):)[ \t]*(?:"((?:[^"\\]|\\[\s\S]){0,16384})"|'([^']{0,16384})'|`([^`]{0,16384})`|(.*))/gm;
/** Long, unbroken, and with letters and digits mixed in one run, as no word, host name or version is. */
const generated = /^(?=[\w+/=.-]{20,4096}$).*?(?:\d[A-Za-z]+){3}/;
const deepestJson = 20;

/** The secrets in a file of settings, which also holds ordinary values that must stay readable. */
export function secretsInFile(content: string): string[] {
  const text = content.replace(/^\ufeff/, "");
  const entries = readJson(text) ?? readAssignments(text);
  const alone: Entry[] = /^\S+$/.test(text.trim()) ? [["", text.trim()]] : [];
  const inEntries = [...entries, ...alone].flatMap(([name, value]) =>
    generated.test(value) ? secretsInValue(value) : secretsInVariable(name, value),
  );
  return [...new Set([...inEntries, ...secretsInText(text)])];
}

function readAssignments(text: string): Entry[] {
  return [...text.matchAll(assignments)].flatMap(([, name, key = "", double, single, back, bare = ""]) => {
    // Dialects disagree on escapes, and on whether "#" needs a space before it to start a comment.
    const readings =
      double === undefined
        ? [single ?? back ?? bare.replace(/\s#.*/, "").trim(), bare.replace(/#.*/, "").trim()]
        : [double, double.replace(/\\(["\\$n])/g, (_, escaped) => (escaped === "n" ? "\n" : escaped))];
    return readings.map((value): Entry => [name ?? key, value]);
  });
}

function readJson(text: string): Entry[] | null {
  try {
    return entriesOf("", JSON.parse(text), 0);
  } catch {
    return null;
  }
}

function entriesOf(name: string, value: unknown, depth: number): Entry[] {
  if (typeof value === "string") return [[name, value]];
  if (typeof value !== "object" || value === null || depth > deepestJson) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    entriesOf(Array.isArray(value) ? name : key, inner, depth + 1),
  );
}
