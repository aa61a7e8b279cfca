import type { Settings } from "../project/settings.ts";
import type { Ancestor } from "./ancestry.ts";
import { checkCommand } from "./command-check.ts";
import { type Denial, quote } from "./denial.ts";
import { isGitPush } from "./git.ts";
import { placeOf, resolvePath } from "./paths.ts";
import { refuseOutsideProject } from "./project-shell.ts";

export type ToolCall = {
  tool: string;
  input: Readonly<Record<string, unknown>>;
  /** These two, and the path in `input`, come with their symbolic links resolved. */
  cwd: string;
  folder: string;
  settings: Settings;
  /** For a shell command: its shell, the agent, and whatever started that. */
  ancestry: readonly Ancestor[];
};

export type Decision = { allowed: true } | ({ allowed: false } & Denial);

/** The tools that write a file, each with the field of its input that names the file. */
export const PATH_FIELDS: ReadonlyMap<string, string> = new Map([
  ["Edit", "file_path"],
  ["Write", "file_path"],
  ["NotebookEdit", "notebook_path"],
]);

/** Guards against accidents. What a script file or another language does is out of its sight. */
export function decideToolCall(call: ToolCall): Decision {
  const denial = refuse(call);
  return denial ? { allowed: false, ...denial } : { allowed: true };
}

function refuse(call: ToolCall): Denial | null {
  const field = call.tool === "Bash" ? "command" : PATH_FIELDS.get(call.tool);
  if (field === undefined) return null;
  const value = call.input[field];
  if (typeof value !== "string")
    return { reason: `${call.tool} needs text in "${field}"; got ${typeof value}.`, fix: null };
  return call.tool === "Bash" ? refuseScript(value, call) : refuseWrite(value, call);
}

function refuseScript(script: string, { cwd, folder, settings, ancestry }: ToolCall): Denial | null {
  const parsed = checkCommand({ command: script, cwd, ancestry, deny: settings.deny });
  if (parsed.denial) return parsed.denial;

  const push = parsed.commands.find((command) => isGitPush(command.argv));
  if (push) {
    const reason = `${quote(push.text)} is never allowed: the work is delivered as a branch once it is checked.`;
    return { reason, fix: null };
  }
  if (settings.shell === "any") return null;
  if (parsed.syntaxError !== null)
    return { reason: `${quote(script)} cannot be read as Bash: ${parsed.syntaxError}.`, fix: null };
  return refuseOutsideProject(parsed.commands, folder, settings);
}

function refuseWrite(file: string, { tool, cwd, folder }: ToolCall): Denial | null {
  const path = resolvePath(cwd, file);
  const place = placeOf(path, folder);
  if (place === "folder") return null;
  const why =
    place === "protected" ? ".git and .claude are protected" : `it is outside the task's folder, ${folder}`;
  const hint = place === "scratch" ? " Write temporary files from the shell." : "";
  return { reason: `${tool} may not change ${quote(path)}: ${why}.${hint}`, fix: null };
}
