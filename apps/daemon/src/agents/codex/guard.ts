import type { Decision } from "@shonin/core/guard/decide";
import { type Guarded, type HookInput, judge } from "../hook.ts";

/** Codex trims each line of a patch before it looks for a header. */
const PATCHED_PATH = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** Puts Codex's tools in the guard's terms. A patch is a write to each file that it names. */
export async function judgeCodexCall(call: HookInput, guarded: Guarded): Promise<Decision> {
  if (call.tool_name !== "apply_patch") {
    // Codex takes over an `apply_patch` that is given to the shell, and asks again about the patch itself.
    const settings = { ...guarded.settings, allow: [...guarded.settings.allow, "apply_patch"] };
    // With full access Codex asks about nothing, though by default it would before an MCP tool.
    const needsPermission = call.tool_name.startsWith("mcp__");
    return judge({ ...call, needsPermission }, { ...guarded, settings });
  }
  const paths = patchedPaths(call);
  if (paths.length === 0) return { allowed: false, reason: "The patch names no file.", fix: null };
  for (const file_path of paths) {
    const decision = await judge({ cwd: call.cwd, tool_name: "Edit", tool_input: { file_path } }, guarded);
    if (!decision.allowed) return decision;
  }
  return { allowed: true };
}

export function patchedPaths({ tool_input }: HookInput): string[] {
  return [...String(tool_input.command).matchAll(PATCHED_PATH)].map(([, path = ""]) => path.trim());
}
