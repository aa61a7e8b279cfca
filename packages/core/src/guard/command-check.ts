import type { DenyRule } from "../project/settings.ts";
import type { Ancestor } from "./ancestry.ts";
import type { SimpleCommand } from "./command.ts";
import { type Denial, quote } from "./denial.ts";
import { refuseByRule } from "./deny-rules.ts";
import { refuseKills } from "./kills.ts";
import { parseShell } from "./parse.ts";

export type ShellCall = {
  command: string;
  cwd: string;
  /** Nearest first: the command's shell, the agent, then whatever started that. */
  ancestry: readonly Ancestor[];
  deny: readonly DenyRule[];
};

export type Checked =
  { denial: Denial } | { denial: null; commands: SimpleCommand[]; syntaxError: string | null };

/** The rules that hold in a task and outside one: no kill of an ancestor, and nothing that the project denies. */
export function checkCommand({ command, cwd, ancestry, deny }: ShellCall): Checked {
  const parsed = parseShell(command, cwd, ancestry);
  if ("pastLimit" in parsed)
    return refusal(`${quote(command)} ${parsed.pastLimit}. Split it into smaller commands.`);

  const denial = refuseKills(parsed.commands, ancestry) ?? refuseByRule(parsed.commands, deny);
  if (denial) return { denial };
  if (parsed.syntaxError !== null && /kill|fuser/.test(command.replace(/[\\'"]/g, ""))) {
    return refusal(
      `${quote(command)} mentions a kill, and cannot be read as Bash: ${parsed.syntaxError}. Mend it, or run \`shonin reap\`.`,
    );
  }
  return { denial: null, ...parsed };
}

function refusal(reason: string): Checked {
  return { denial: { reason, fix: null } };
}
