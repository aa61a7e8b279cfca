import type { Ancestor } from "@shonin/core/guard/ancestry";
import { checkCommand } from "@shonin/core/guard/command-check";
import { ancestryFor } from "./ancestry.ts";
import { projectRules } from "./project-rules.ts";

/** `reason` is null for a command that is allowed. */
export async function judge(
  command: string,
  cwd: string,
): Promise<{ reason: string | null; ancestry: Ancestor[] }> {
  const ancestry = ancestryFor(command);
  const { denial } = checkCommand({ command, cwd, ancestry, deny: await projectRules(cwd) });
  return { reason: denial?.reason ?? null, ancestry };
}
