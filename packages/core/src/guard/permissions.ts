import { programOf, type SimpleCommand } from "./command.ts";
import type { ToolCall } from "./decide.ts";
import { type Denial, grantable, quote } from "./denial.ts";
import { filesChangedBy } from "./file-commands.ts";
import { placeOf, resolvePath } from "./paths.ts";
import { FILE_TOOLS, matchesCall, matchesCommand, parseRule, ruleFor } from "./tool-rules.ts";

const READERS = /^(cat|head|tail|less|more|sed|awk|grep|rg|cut|sort|jq|cp|base64|xxd|od|strings|source|\.)$/;

/** For a call that the agent's CLI would put to a person. Nobody is there, so a rule has to answer. */
export function refuseUnallowed(call: ToolCall): Denial | null {
  const { tool, input, settings, rules } = call;
  const matches = (rule: string): boolean => matchesCall(rule, tool, input, call);
  if (settings.allowTools.some(matches)) return null;
  const entry = ruleFor(tool, input);
  const asking = rules.ask.find(matches);
  if (asking !== undefined) return grantable(reasonToAsk(asking), "allowTools", entry);
  if (rules.allow.some(matches) || readsOwnFiles(call)) return null;
  return grantable(`${quote(entry)} needs a person's permission, and no rule gives it.`, "allowTools", entry);
}

/** The user's `ask` rules, for an edit, or for a script with these commands. */
export function refuseByAskRule(call: ToolCall, commands: SimpleCommand[] = []): Denial | null {
  const { tool, input, rules, settings } = call;
  const parts: ((rule: string) => boolean)[] = [
    (rule) => matchesCall(rule, tool, input, call),
    ...commands.map((command) => (rule: string) => matchesCommand(rule, command)),
    ...commands.flatMap(filesUsedBy).map(
      ([kind, file_path]) =>
        (rule: string) =>
          parseRule(rule).specifier !== null && matchesCall(rule, kind, { file_path }, call),
    ),
  ];
  for (const matches of parts) {
    const asking = rules.ask.find(matches);
    if (asking !== undefined && !settings.allowTools.some(matches))
      return grantable(reasonToAsk(asking), "allowTools", asking);
  }
  return null;
}

/** What is in `.claude` can give the agent more tools, so only an entry of `allowTools` that names it opens it. */
export function refuseProtected(path: string, change: string, call: ToolCall): Denial | null {
  const relative = path.slice(call.folder.length + 1);
  if (/(^|\/)\.git(\/|$)/i.test(relative)) return { reason: `${change}: .git is protected.`, fix: null };
  const opens = (rule: string): boolean =>
    /\.claude/i.test(rule) && matchesCall(rule, "Edit", { file_path: path }, call);
  if (call.settings.allowTools.some(opens)) return null;
  const pattern = relative.replace(/(\.claude\/[^/]+)\/.*$/is, "$1/**");
  return grantable(`${change}: .claude is protected.`, "allowTools", `Edit(${pattern})`);
}

function reasonToAsk(rule: string): string {
  return `The rule ${quote(rule)} in the agent's own settings says to ask a person first.`;
}

function readsOwnFiles({ tool, input, cwd, folder }: ToolCall): boolean {
  const file = FILE_TOOLS.get(tool);
  const path = file?.kind === "Read" && input[file.field];
  if (typeof path !== "string") return false;
  return ["folder", "protected", "scratch"].includes(placeOf(resolvePath(cwd, path), folder));
}

function filesUsedBy({ argv, redirects, cwd }: SimpleCommand): [kind: string, path: string][] {
  const used = {
    Read: READERS.test(programOf(argv)) ? argv.slice(1) : [],
    Edit: [...redirects, ...(filesChangedBy(argv) ?? [])],
  };
  return Object.entries(used).flatMap(([kind, paths]) =>
    paths.map((path): [string, string] => [kind, resolvePath(cwd, path)]),
  );
}
