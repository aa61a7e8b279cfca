import type { Settings } from "../project/settings.ts";
import type { Ancestor } from "./ancestry.ts";
import { checkCommand } from "./command-check.ts";
import { type Denial, quote } from "./denial.ts";
import { isGitPush } from "./git.ts";
import { placeOf, resolvePath } from "./paths.ts";
import { refuseByAskRule, refuseProtected, refuseUnallowed } from "./permissions.ts";
import { refuseOutsideProject } from "./project-shell.ts";
import { FILE_TOOLS, type ToolRules } from "./tool-rules.ts";

export type ToolCall = {
  tool: string;
  input: Readonly<Record<string, unknown>>;
  /** These two, and the path in `input`, come with their symbolic links resolved. */
  cwd: string;
  folder: string;
  home: string;
  settings: Settings;
  /** From the agent CLI's own settings. */
  rules: ToolRules;
  /** The CLI would put this call to a person. Commands and edits are decided alike either way. */
  needsPermission: boolean;
  /** For a shell command: its shell, the agent, and whatever started that. */
  ancestry: readonly Ancestor[];
};

export type Decision = { allowed: true } | ({ allowed: false } & Denial);

export const NO_RULES: ToolRules = { allow: [], ask: [] };

/** Guards against accidents. What a script file or another language does is out of its sight. */
export function decideToolCall(call: ToolCall): Decision {
  const denial = refuse(call);
  return denial ? { allowed: false, ...denial } : { allowed: true };
}

function refuse(call: ToolCall): Denial | null {
  const file = FILE_TOOLS.get(call.tool);
  const field = call.tool === "Bash" ? "command" : file?.kind === "Edit" ? file.field : undefined;
  if (field === undefined) return call.needsPermission ? refuseUnallowed(call) : null;
  const value = call.input[field];
  if (typeof value !== "string")
    return { reason: `${call.tool} needs text in "${field}"; got ${typeof value}.`, fix: null };
  return call.tool === "Bash" ? refuseScript(value, call) : refuseWrite(value, call);
}

function refuseScript(script: string, call: ToolCall): Denial | null {
  const { cwd, settings, ancestry } = call;
  const parsed = checkCommand({ command: script, cwd, ancestry, deny: settings.deny });
  if (parsed.denial) return parsed.denial;

  const push = parsed.commands.find((command) => isGitPush(command.argv));
  if (push) {
    const reason = `${quote(push.text)} is never allowed: the work is delivered as a branch once it is checked.`;
    return { reason, fix: null };
  }
  const asked = refuseByAskRule(call, parsed.commands);
  if (asked || settings.shell === "any") return asked;
  if (parsed.syntaxError !== null)
    return { reason: `${quote(script)} cannot be read as Bash: ${parsed.syntaxError}.`, fix: null };
  return refuseOutsideProject(parsed.commands, call);
}

function refuseWrite(file: string, call: ToolCall): Denial | null {
  const { tool, cwd, folder } = call;
  const path = resolvePath(cwd, file);
  const place = placeOf(path, folder);
  const change = `${tool} may not change ${quote(path)}`;
  if (place === "folder") return refuseByAskRule(call);
  if (place === "protected") return refuseProtected(path, change, call) ?? refuseByAskRule(call);
  const hint = place === "scratch" ? " Write temporary files from the shell." : "";
  return { reason: `${change}: it is outside the task's folder, ${folder}.${hint}`, fix: null };
}
