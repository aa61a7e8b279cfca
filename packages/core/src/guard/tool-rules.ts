import picomatch from "picomatch";
import type { SimpleCommand } from "./command.ts";
import { resolvePath } from "./paths.ts";

/** Permission rules in Claude Code's syntax, such as `Bash(make:*)`, `Edit(docs/**)` or `mcp__jira__*`. */
export type ToolRules = {
  allow: readonly string[];
  /** These outrank `allow`. Only `allowTools` lifts one. */
  ask: readonly string[];
};

/** What the paths in rules are relative to. */
export type Roots = { folder: string; home: string };

type Input = Readonly<Record<string, unknown>>;
type Rule = { tool: string; specifier: string | null };

/** A rule for `Edit` or `Read` holds for each tool of its kind. */
export const FILE_TOOLS: ReadonlyMap<string, { kind: "Edit" | "Read"; field: string }> = new Map([
  ["Edit", { kind: "Edit", field: "file_path" }],
  ["Write", { kind: "Edit", field: "file_path" }],
  ["NotebookEdit", { kind: "Edit", field: "notebook_path" }],
  ["Read", { kind: "Read", field: "file_path" }],
  ["Grep", { kind: "Read", field: "path" }],
  ["Glob", { kind: "Read", field: "path" }],
]);

const NAME_FIELDS = new Map([
  ["Skill", "skill"],
  ["Agent", "subagent_type"],
]);

/** A rule that names a command's words is for `matchesCommand`. */
export function matchesCall(text: string, tool: string, input: Input, roots: Roots): boolean {
  const rule = parseRule(text);
  const file = FILE_TOOLS.get(tool);
  const isNamed =
    matchesWildcards(rule.tool, tool) ||
    rule.tool === file?.kind ||
    (rule.tool.startsWith("mcp__") && tool.startsWith(`${rule.tool}__`));
  if (!isNamed || rule.specifier === null) return isNamed;

  const [, parameter = "", value = ""] = /^(\w+):(.*)$/s.exec(rule.specifier) ?? [];
  if (tool === "WebFetch" && parameter === "domain") return matchesWildcards(value, hostOf(input) ?? "");
  if (Object.hasOwn(input, parameter)) return matchesWildcards(value, String(input[parameter]));
  const subject = input[file?.field ?? NAME_FIELDS.get(tool) ?? ""];
  if (typeof subject !== "string") return false;
  return file ? matchesPath(rule.specifier, subject, roots) : matchesWords(rule.specifier, subject);
}

/** A bare `Bash` names no command, so it matches none. */
export function matchesCommand(text: string, command: SimpleCommand): boolean {
  const { tool, specifier } = parseRule(text);
  if (tool !== "Bash" || specifier === null) return false;
  return [command.argv.join(" "), command.text].some((words) => matchesWords(specifier, words));
}

/** The narrowest rule that a person would want for calls like this one. */
export function ruleFor(tool: string, input: Input): string {
  const host = tool === "WebFetch" && hostOf(input);
  if (host) return `WebFetch(domain:${host})`;
  const file = FILE_TOOLS.get(tool);
  const subject = input[file?.field ?? NAME_FIELDS.get(tool) ?? ""];
  if (typeof subject !== "string") return tool;
  return file ? `${file.kind}(${subject.replace(/^\//, "//")})` : `${tool}(${subject})`;
}

export function parseRule(text: string): Rule {
  const [, tool = text, specifier = ""] = /^([^(]+)\((.*)\)$/s.exec(text.trim()) ?? [];
  return { tool, specifier: /^\*?$/.test(specifier) ? null : specifier.replace(/\\([()])/g, "$1") };
}

/** `make:*` and `make *` match `make` with any arguments or none, and not `makepkg`. */
function matchesWords(pattern: string, words: string): boolean {
  const prefix = pattern.replace(/[: ]\*$/, "");
  return matchesWildcards(prefix, words) || (prefix !== pattern && matchesWildcards(`${prefix} *`, words));
}

/** As in .gitignore, except that `//` starts at the root, `~/` at home, and `/` at the folder. */
function matchesPath(pattern: string, path: string, { folder, home }: Roots): boolean {
  const [, anchor = "", rest = ""] = /^(\/\/|~\/|\.?\/)?(.*?)\/?$/s.exec(pattern) ?? [];
  const root = { "//": "", "~/": home }[anchor] ?? folder;
  const target = resolvePath(
    folder,
    path.replace(/^~(?=\/|$)/, () => home),
  );
  if (!target.startsWith(`${root}/`)) return false;
  const glob = anchor === "" && !rest.includes("/") ? `**/${rest}` : rest || "**";
  const relative = target.slice(root.length + 1);
  return picomatch([glob, `${glob}/**`], { dot: true, nonegate: true })(relative);
}

/** No regular expression, which a pattern with many stars would make slow. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [first = "", ...others] = pattern.split("*");
  const last = others.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of others) {
    const found = at < 0 ? -1 : text.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}

function hostOf({ url }: Input): string | null {
  return typeof url === "string" && URL.canParse(url) ? new URL(url).hostname : null;
}
