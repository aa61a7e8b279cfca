import type { Denial, Grant, Task } from "../api/task.ts";
import type { Settings, SettingsPatch } from "../project/settings.ts";
import { needsPerson } from "./states.ts";

const maxDenials = 20;

/** The first denial for each grant. */
export function distinctDenials(denials: Denial[]): Denial[] {
  const byGrant = new Map<string, Denial>();
  for (const denial of denials) {
    const key = `${denial.grant.setting} ${denial.grant.entry}`;
    if (!byGrant.has(key) && byGrant.size < maxDenials) byGrant.set(key, denial);
  }
  return [...byGrant.values()];
}

/** The denials that a reply, or a decision at the gate, could lift now. */
export function openDenials({ denials, state, merge, settings }: Task): Denial[] {
  const takesReply =
    needsPerson(state) || (state === "done" && (merge === null || merge.status === "refused"));
  return takesReply ? denials.filter(({ grant }) => !settings[grant.setting].includes(grant.entry)) : [];
}

/** A list in a patch replaces the one in force, so this gives each list whole. */
export function withGrants(
  settings: Pick<Settings, Grant["setting"]>,
  grants: Grant[],
  patch: SettingsPatch = {},
): SettingsPatch {
  const granted = { ...patch };
  for (const { setting, entry } of grants)
    granted[setting] = [...new Set([...(granted[setting] ?? settings[setting]), entry])];
  return granted;
}

export function describeCall({ tool, summary }: Denial): string {
  return summary ? `${tool}: ${summary}` : tool;
}
