import { parse, TomlError } from "smol-toml";
import { settingsPatchSchema } from "./schema.ts";
import { defaultSettings, type SettingsPatch } from "./settings.ts";
import { lineOfKey } from "./toml-line.ts";
import { unknownKeyMessage } from "./unknown-key.ts";

type Problem = { message: string; path: string[] };

const mostProblems = 10;

const syntaxHints: [line: RegExp, hint: string][] = [
  [/^\s*```/, "remove the Markdown fence"],
  [/^[^"'#]*[“”„‘’]|^[^"]*"[^"]*[“”][^"]*$/, 'replace the curly quotes with straight ones (")'],
  [/[\u00a0\u2000-\u200b\u202f\u3000\ufeff]/, "replace the no-break or invisible space with a plain one"],
  [/^\s*[\w-]+\s*:/, 'write key = "value", with "=" in place of ":"'],
  [/=\s*(True|False|TRUE|FALSE)\s*(#|$)/, "write true and false in lower case"],
  [/^[^=]*=\s*(?!true\b|false\b|[\d.]+\s*(#|$))[^\s"'[{]/, 'put text in quotes, as in memory = "3G"'],
  [/"[^"]*\\[^"\\btnfru]/, "put text that holds a backslash in single quotes"],
];

/** Reads the text of shonin.toml. The error has one problem on each line. */
export function parseSettingsFile(text: string): { settings: SettingsPatch } | { error: string } {
  if (/^[^\0]{0,3}\0/.test(text)) {
    return { error: atLine("expected UTF-8 text; got what looks like UTF-16. Save the file as UTF-8", 1) };
  }
  // The lookbehind keeps a long run of CRs from being read again at each one.
  const lines = text.replace(/^\ufeff+/, "").split(/(?<!\r)\r*\n|\r/);
  let table: Record<string, unknown>;
  try {
    table = parse(lines.join("\n"));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { error: describeSyntaxError(error, lines) };
  }
  const result = settingsPatchSchema.safeParse(table);
  const problems = settingsInsideEnv(table.env);
  if (result.success && problems.length === 0) return { settings: result.data };
  for (const issue of result.error?.issues ?? []) {
    if (issue.code !== "unrecognized_keys" || issue.path.length > 0)
      problems.push({ ...issue, path: issue.path.map(String) });
    else problems.push(...issue.keys.map((key) => ({ message: unknownKeyMessage(key), path: [key] })));
  }
  return { error: describeProblems(problems, lines) };
}

/** TOML puts every key below an `[env]` header into it, where a setting would be silently ignored. */
function settingsInsideEnv(env: unknown): Problem[] {
  return Object.keys(env ?? {})
    .filter((name) => Object.hasOwn(defaultSettings, name))
    .map((name) => ({
      message: `${name} is a setting, but here it is read as a variable; move it above [env]`,
      path: ["env", name],
    }));
}

function describeProblems(problems: Problem[], lines: string[]): string {
  return problems
    .slice(0, mostProblems)
    .filter(({ path }, index) => problems.findIndex((other) => `${other.path}` === `${path}`) === index)
    .map(({ message, path }) => ({ message, line: lineOfKey(lines, path) }))
    .sort((a, b) => a.line - b.line)
    .map(({ message, line }) => atLine(message, line))
    .join("\n");
}

/** The parser's own excerpt is dropped: it can hold secrets and terminal escapes. */
function describeSyntaxError(error: TomlError, lines: string[]): string {
  const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
  const line = lines[error.line - 1]?.slice(0, 1000) ?? "";
  const hint = syntaxHints.find(([pattern]) => pattern.test(line))?.[1];
  return atLine(`invalid TOML: ${cause}${hint ? `; ${hint}` : ""}`, error.line);
}

function atLine(message: string, line: number): string {
  return `${message} (shonin.toml, line ${line})`;
}
