import { z } from "zod";
import { efforts } from "./effort.ts";
import { previewLimits } from "./preview.ts";
import { portVariable } from "./services.ts";
import type { Access, DenyRule, PreviewSetting, Service, Settings } from "./settings.ts";
import { parseDuration, parseSize } from "./units.ts";

type Field<Value> = z.ZodType<Value, Value>;
type Wording = { error: (issue: { input?: unknown }) => string };

// A Node timer of more than 2^31 ms, a little under 25 days, fires at once.
const longestDurationMs = 24 * 24 * 3_600_000;
const leastMemoryBytes = 64 * 2 ** 20;
const mostServices = 16;
const mostChecks = 16;

export function command(key: string, example: string): Field<string | false> {
  const wording = mustBe(key, `a shell command such as "${example}", or false for none`);
  const line = text(key, wording)
    .refine((value) => !/^\s*false\s*$/i.test(value), {
      error: `${key} must be false without quotes to mean none; got "false", a command that always fails`,
    })
    .refine((value) => !value.replace(/"[^"]*"|'[^']*'/g, "").includes("\u00a0"), {
      error: `${key} holds a no-break space, which a shell does not split words on; type a plain space`,
    });
  return z.union([line, z.literal(false)], wording);
}

export function commandPrefixes(key: string): Field<string[]> {
  const prefix = text(
    key,
    mustBe(`each entry of ${key}`, 'the start of a command, such as "docker compose"'),
  );
  return z.array(prefix, mustBe(key, 'a list such as ["docker compose"]'));
}

export function toolNames(key: string): Field<string[]> {
  const wording = mustBe(`each entry of ${key}`, 'a tool\'s name, such as "WebSearch" or "mcp__jira__*"');
  const name = z.string(wording).regex(/^[\w.-]+(\*|\([^\p{Cc}]+\))?$/u, wording);
  return z.array(name, mustBe(key, 'a list such as ["mcp__jira__*"]'));
}

export function access(key: string): Field<Access> {
  const paths = (name: keyof Access): Field<string[]> => {
    const wording = mustBe(`each entry of ${key}.${name}`, 'a path that starts with "/" or "~/"');
    const path = text(key, wording).regex(/^(\/|~$|~\/)/, wording);
    return z.array(path, mustBe(`${key}.${name}`, 'a list such as ["~/.aws"]'));
  };
  return z.strictObject(
    { read: paths("read").optional(), write: paths("write").optional() },
    mustBe(key, 'a table such as { read = ["~/.aws"], write = ["~/data"] }'),
  );
}

export function testNames(key: string): Field<string[]> {
  const name = text(key, mustBe(`each entry of ${key}`, "a test's name, as shonin shows it"));
  return z.array(name, mustBe(key, 'a list such as ["dates > parses a leap day"]'));
}

export function denyRules(key: string): Field<DenyRule[]> {
  const example = '{ command = "stryker run", reason = "it runs in CI" }';
  const rule = z.strictObject(
    {
      command: text(key, mustBe(`each command in ${key}`, 'the start of a command, such as "stryker run"')),
      reason: text(key, mustBe(`each reason in ${key}`, "a sentence for the agent")),
    },
    mustBe(`each entry of ${key}`, `a table of just these two keys, such as ${example}`),
  );
  return z.array(rule, mustBe(key, `a list such as [${example}]`));
}

export function services(key: string): Field<Record<string, Service>> {
  const example = '{ command = "redis-server --port $PORT" }';
  const service = z.strictObject(
    {
      command: text(key, mustBe(`each command in ${key}`, "a shell command that listens on $PORT")),
      ready: text(
        key,
        mustBe(`each ready in ${key}`, "a shell command that exits 0 once it is up"),
      ).optional(),
    },
    mustBe(`each entry of ${key}`, `a table such as ${example}, with an optional ready`),
  );
  return z
    .record(z.string().regex(/^[A-Za-z][\w-]{0,39}$/), service, {
      error: (issue) =>
        issue.code === "invalid_key"
          ? `${key} names must be up to 40 letters, digits, "_" and "-", with a letter first; got ${show(issue.path?.at(-1))}`
          : `${key} must map names to tables, such as { cache = ${example} }; got ${show(issue.input)}`,
    })
    .refine((all) => Object.keys(all).length <= mostServices, `${key} may name at most ${mostServices}`)
    .refine((all) => new Set(Object.keys(all).map(portVariable)).size === Object.keys(all).length, {
      error: `${key} has two names that differ only in case, or in "-" and "_", so their ports would share a variable`,
    });
}

export function checks(key: string): Field<Settings["checks"]> {
  const wording = mustBe(key, 'a table such as { lint = "npm run lint" }, or false for none');
  const table = z
    .record(z.string().regex(/^[A-Za-z][\w:-]{0,39}$/), command(`each entry of ${key}`, "npm run lint"), {
      error: (issue) =>
        issue.code === "invalid_key"
          ? `${key} names must be up to 40 letters, digits, "_", ":" and "-", with a letter first; got ${show(issue.path?.at(-1))}`
          : wording.error(issue),
    })
    .refine((all) => Object.keys(all).length <= mostChecks, `${key} may name at most ${mostChecks}`);
  return tableOr(table, z.literal(false), wording);
}

export function review(key: string): Field<Settings["review"]> {
  const wording = mustBe(
    key,
    'true, false, or a table such as { model = "opus" }, with any of agent, account, model and effort',
  );
  const parts = {
    agent: choice(`${key}.agent`, ["claude", "codex", "gemini", "acp"]),
    account: accountName(`${key}.account`),
    model: modelName(`${key}.model`),
    effort: choice(`${key}.effort`, efforts) as Field<string>,
  };
  return tableOr(z.strictObject(parts, wording).partial(), z.boolean(), wording);
}

export function preview(key: string): Field<PreviewSetting | false> {
  const wording = mustBe(
    key,
    'a table such as { command = "npm start" }, with optional paths, viewports and gate, or false',
  );
  const list = (name: keyof typeof previewLimits, example: string, pattern: RegExp): Field<string[]> => {
    const expected = mustBe(
      `${key}.${name}`,
      `a list of 1 to ${previewLimits[name]}, such as ["${example}"]`,
    );
    const entry = z.string(expected).regex(pattern, expected);
    return z.array(entry, expected).min(1, expected).max(previewLimits[name], expected);
  };
  const table = z.strictObject(
    {
      command: text(key, mustBe(`${key}.command`, "a shell command that serves the site on $PORT")),
      paths: list("paths", "/about", /^\/(?![/\\])[^\s\p{Cc}]*$/u).optional(),
      viewports: list(
        "viewports",
        "390x844",
        /^([2-9]\d\d|[1-3]\d{3}) ?[xX×] ?([2-9]\d\d|[1-3]\d{3})$/,
      ).optional(),
      gate: flag(`${key}.gate`).optional(),
    },
    wording,
  );
  return tableOr(table, z.literal(false), wording);
}

export function repositoryPaths(key: string, example: string): Field<string[]> {
  const path = repositoryPath(key, example, `each entry of ${key}`);
  return z.array(path, mustBe(key, `a list such as ["${example}"]`));
}

export function repositoryPath(key: string, example: string, subject = key): Field<string> {
  const wording = mustBe(subject, `a relative path inside the repository, such as "${example}"`);
  return text(key, wording).refine(isInsideRepository, wording);
}

export function flag(key: string): Field<boolean> {
  return z.boolean(mustBe(key, "true or false, without quotes"));
}

/** Values may be secrets, so no message repeats one. */
export function environment(key: string): Field<Record<string, string>> {
  const nameOf = (issue: { path?: PropertyKey[] }): string => String(issue.path?.at(-1)).split("=")[0] ?? "";
  const value = z
    .string({
      error: (issue) => `${key}.${nameOf(issue)} must be text in quotes; got ${kindOf(issue.input)}`,
    })
    .refine(hasNoNul, `values of ${key} may not contain a NUL character`);
  return z.record(z.string().regex(/^(?!SHONIN_)[A-Za-z_][A-Za-z0-9_]*$/), value, {
    error: (issue) => {
      if (issue.code !== "invalid_key") {
        return `${key} must map names to text, such as { TZ = "UTC" }; got ${kindOf(issue.input)}`;
      }
      const name = nameOf(issue);
      return name.startsWith("SHONIN_")
        ? `${key} names may not start with SHONIN_, which is reserved; got ${show(name)}`
        : `${key} names must be letters, digits and "_", with no digit first; got ${show(name)}`;
    },
  });
}

export function size(key: string): Field<string> {
  const wording = mustBe(key, 'a size such as "3G"');
  return z
    .string(wording)
    .refine((value) => parseSize(value) !== null, { ...wording, abort: true })
    .refine(
      (value) => (parseSize(value) ?? 0) >= leastMemoryBytes,
      mustBe(key, 'at least "64M", since no agent starts in less'),
    );
}

export function duration(key: string): Field<string> {
  const wording = mustBe(key, 'a duration such as "90s", "10m" or "2h"');
  return z
    .string(wording)
    .refine((value) => parseDuration(value) !== null, wording)
    .refine((value) => (parseDuration(value) ?? 0) <= longestDurationMs, mustBe(key, 'at most "576h"'));
}

export function count(key: string): Field<number> {
  return z.int(mustBeNumber(key, "a whole number, 1 or more")).min(1);
}

export function dollars(key: string): Field<number> {
  return z.number(mustBeNumber(key, "a number of dollars above 0")).positive();
}

export function choice<const Value extends string>(key: string, values: readonly Value[]): Field<Value> {
  const names = values.map((value) => `"${value}"`).join(", ");
  return z.literal(values, mustBe(key, values.length > 1 ? `one of ${names}` : names));
}

export function accountName(key: string): Field<string> {
  return text(key, mustBe(key, 'the id or label of an account, such as "work"'));
}

/** The name becomes an argument of the agent CLI, which would read a leading "-" as an option. */
export function modelName(key: string): Field<string> {
  const wording = mustBe(key, 'a model name such as "sonnet", with no spaces and no "-" first');
  return text(key, wording).regex(/^[^\s-]\S*$/, wording);
}

/** A union reports only that no branch fits, and the table's own complaint is the useful one. */
function tableOr<Table, Other>(
  table: Field<Table>,
  other: Field<Other>,
  wording: Wording,
): Field<Table | Other> {
  return z.union([table, other], {
    error: (issue) =>
      (issue.code === "invalid_union" && issue.errors[0]?.[0]?.message) || wording.error(issue),
  });
}

function text(key: string, wording: Wording): z.ZodString {
  return z
    .string(wording)
    .refine((value) => value.trim() !== "", { ...wording, abort: true })
    .refine(hasNoNul, `${key} may not contain a NUL character`);
}

function hasNoNul(value: string): boolean {
  return !value.includes("\0");
}

function isInsideRepository(path: string): boolean {
  if (/^([/\\]|~[/\\]|[a-z]:)/i.test(path)) return false;
  const parts = path.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
  return parts.length > 0 && parts.every((part) => part !== ".." && part.toLowerCase() !== ".git");
}

function mustBe(subject: string, expected: string): Wording {
  return { error: (issue) => `${subject} must be ${expected}; got ${show(issue.input)}` };
}

/** Only a number that came as text can have had quotes to remove. */
function mustBeNumber(subject: string, expected: string): Wording {
  const isQuoted = (input: unknown): boolean => typeof input === "string" && /^[\d.]+$/.test(input);
  return {
    error: (issue) =>
      mustBe(subject, isQuoted(issue.input) ? `${expected}, without quotes` : expected).error(issue),
  };
}

function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  return typeof value === "number" || typeof value === "boolean" ? String(value) : kindOf(value);
}

function kindOf(value: unknown): string {
  if (value === undefined) return "nothing";
  if (value === null) return "null";
  if (Array.isArray(value)) return "a list";
  if (value instanceof Date) return "a date";
  if (typeof value === "string") return "text";
  return typeof value === "object" ? "a table" : `a ${typeof value}`;
}
