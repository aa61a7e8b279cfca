import { parse, stringify } from "smol-toml";
import { parseJson } from "../../text/json.ts";

type Table = Record<string, unknown>;
type Key = string[];
type Format = {
  parse(text: string): unknown;
  print(table: Table): string;
  /** `scripts` are those that the test command reaches. */
  keys(tables: Table[], scripts: string[], isNew: boolean): Key[];
};

/** `base`: the whole file goes back, because one side is missing or cannot be parsed. */
export type Restored = { text: string } | "base" | null;

const LIFECYCLE = /^((pre|post)?(install|prepare)|prepublish)$/;
const TEST_SCRIPT = /^(pre|post)?test(:|$)/;
const RUNNER_KEYS = ["jest", "vitest", "mocha", "ava", "tap", "c8", "nyc", "babel"].map((key) => [key]);
const CARGO_KEYS = ["test", "package.autotests", "lib.test", "lib.doctest", "lib.harness"];

const json = {
  parse: parseJson,
  print: (table: Table) => `${JSON.stringify(table, null, 2)}\n`,
};
const toml = {
  parse: (text: string) => parse(text, { integersAsBigInt: true }),
  print: (table: Table) => `${stringify(table, { numbersAsFloat: true })}\n`,
};

const FORMATS = new Map<string, Format>(
  Object.entries({
    "package.json": {
      ...json,
      keys: (tables, scripts, isNew) => [
        ...RUNNER_KEYS,
        // A new package's own test script replaces nothing.
        ...keysIn(tables, ["scripts"], (name) =>
          [scripts.includes(name), LIFECYCLE.test(name), !isNew && TEST_SCRIPT.test(name)].includes(true),
        ),
      ],
    },
    "composer.json": { ...json, keys: () => [["scripts"]] },
    "pyproject.toml": {
      ...toml,
      keys: (tables) => keysIn(tables, ["tool"], (name) => /^(pytest|coverage$|tox$)/.test(name)),
    },
    "Cargo.toml": { ...toml, keys: () => CARGO_KEYS.map((key) => key.split(".")) },
    "setup.cfg": {
      parse: parseSections,
      print: (table) => `${Object.values(table).filter(Boolean).join("\n\n")}\n`,
      keys: (tables) =>
        keysIn(tables, [], (name) => /^(tool:pytest|coverage:.*|tox:tox|testenv(:.*)?)$/.test(name)),
    },
  } satisfies Record<string, Format>),
);

export function isManifest(path: string): boolean {
  return formatOf(path) !== undefined;
}

/** The commit's manifest with the base's test scripts and runner keys. Null if those are equal. */
export function restoreManifest(
  path: string,
  texts: { base: string | null; commit: string | null },
  scripts: string[],
): Restored {
  const format = formatOf(path);
  if (!format || texts.base === texts.commit) return null;
  const [base, commit] = [texts.base, texts.commit].map((text) => toTable(format, text));
  if (!base || !commit) return "base";
  const changed = format
    .keys([base, commit], scripts, texts.base === null)
    .filter((key) => fingerprint(valueAt(base, key)) !== fingerprint(valueAt(commit, key)));
  if (changed.length === 0) return null;
  if (texts.commit === null) return "base";
  return { text: format.print(changed.reduce((table, key) => put(table, key, valueAt(base, key)), commit)) };
}

/** A package.json whose test scripts do nothing. Null if it has none. */
export function withIdleTests(text: string | null): string | null {
  const table = readJsonManifest(text);
  const keys = keysIn([table], ["scripts"], (name) => /^test(:|$)/.test(name));
  return keys.length === 0 ? null : json.print(keys.reduce((each, key) => put(each, key, "true"), table));
}

/** Empty if the text is no JSON object. */
export function readJsonManifest(text: string | null): Table {
  return toTable(json, text) ?? {};
}

export function asTable(value: unknown): Table {
  return isTable(value) ? value : {};
}

function formatOf(path: string): Format | undefined {
  return FORMATS.get(path.slice(path.lastIndexOf("/") + 1));
}

function toTable(format: Pick<Format, "parse">, text: string | null): Table | null {
  if (text === null) return {};
  try {
    const value = format.parse(text.replace(/^\uFEFF/, ""));
    return isTable(value) ? value : null;
  } catch {
    return null;
  }
}

function parseSections(text: string): Table {
  const sections = new Map<string, string>();
  for (const section of text.split(/^(?=[ \t]*\[[^\]\n]+\])/m)) {
    const name = /^[ \t]*\[([^\]\n]+)\]/.exec(section)?.[1] ?? "";
    sections.set(name, `${sections.get(name) ?? ""}\n${section}`.replace(/^\n/, "").trimEnd());
  }
  return Object.fromEntries(sections);
}

function keysIn(tables: Table[], parent: Key, isProtected: (name: string) => boolean): Key[] {
  const names = tables.flatMap((table) => Object.keys(asTable(valueAt(table, parent))));
  return [...new Set(names)].filter(isProtected).map((name) => [...parent, name]);
}

function valueAt(table: Table, key: Key): unknown {
  return key.reduce<unknown>((value, name) => asTable(value)[name], table);
}

function put(table: Table, [name = "", ...rest]: Key, value: unknown): Table {
  const next = { ...table, [name]: rest.length > 0 ? put(asTable(table[name]), rest, value) : value };
  return Object.fromEntries(Object.entries(next).filter(([, each]) => each !== undefined));
}

function fingerprint(value: unknown): string | undefined {
  return JSON.stringify(value, (_key, each) => (typeof each === "bigint" ? `${each}n` : each));
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
