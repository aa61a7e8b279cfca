import type { AgentFailure } from "@shonin/core/agent/events";
import { matchesWildcards } from "@shonin/core/guard/tool-rules";
import { allOf, type SettingsFiles } from "./settings-files.ts";

const LOOPBACK = '"http://127.0.0.1:*"';

/** For a policy that is in no file of those we read. */
export const HOOK_NOT_CALLED: AgentFailure = {
  kind: "setup",
  message: `Claude Code never called shonin's guard, so the turn was stopped. A managed policy can cause that, with \`allowedHttpHookUrls\` (it needs ${LOOPBACK}), \`allowManagedHooksOnly\`, \`disableAllHooks\` or \`allowManagedDomainsOnly\`. \`/status\` in Claude Code names the policies in force.`,
};

/** The setting that would keep Claude Code from calling the hook at `url`, if there is one. */
export function findHookPolicy(files: SettingsFiles, url: string): AgentFailure | null {
  for (const { path, settings } of files.managed) {
    const key = ["allowManagedHooksOnly", "disableAllHooks"].find((each) => settings[each] === true);
    if (key)
      return blockedBy(key, path, "Ask whoever manages that policy to lift it, or use another `agent`.");
  }
  // The lists of all files are joined. To add the hook's own address would be to get around the policy.
  const listing = allOf(files).filter(({ settings }) => settings.allowedHttpHookUrls);
  const patterns = listing.flatMap(({ settings }) => settings.allowedHttpHookUrls ?? []);
  if (!listing[0] || patterns.some((pattern) => matchesWildcards(pattern, url))) return null;
  return blockedBy("allowedHttpHookUrls", listing[0].path, `Add ${LOOPBACK} to that list.`);
}

function blockedBy(key: string, path: string, fix: string): AgentFailure {
  const cause = `\`${key}\` in ${path} keeps Claude Code from calling shonin's guard, so it was not started.`;
  return { kind: "setup", message: `${cause} ${fix}` };
}
