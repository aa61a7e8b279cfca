import type { Settings, SettingsPatch } from "../project/settings.ts";
import { parseDuration, parseSize } from "../project/units.ts";
import { hasRole, type Person, whyNotRole } from "./roles.ts";

// These two are all that a member may set, so a new setting is closed to them until it is listed.
const freeKeys: string[] = ["model", "effort", "planModel", "planEffort"];
const limits = new Map<string, (value: string) => number | null>([
  ["budgetUsd", Number],
  ["budgetTokens", Number],
  ["maxAttempts", Number],
  ["memory", parseSize],
  ["testTimeout", parseDuration],
  ["agentTimeout", parseDuration],
]);

export function mayChooseCommands(person: Person): boolean {
  return hasRole(person, "approver");
}

/** Null if they may lay `patch` over `current`. */
export function whyNotSet(
  person: Person,
  patch: SettingsPatch | undefined,
  current: Settings,
): string | null {
  const refused = Object.entries(patch ?? {}).flatMap(([key, value]) => {
    if (value === undefined || freeKeys.includes(key)) return [];
    const measure = limits.get(key);
    if (!measure) return [key];
    const ceiling = String(Reflect.get(current, key));
    const isLower = (measure(String(value)) ?? Infinity) <= (measure(ceiling) ?? 0);
    return isLower ? [] : [`${key} above ${ceiling}`];
  });
  return refused.length === 0 ? null : whyNotRole(person, "approver", `Setting ${refused.join(", ")}`);
}

/** Null if they may start from a base that resolves to `chosen`, where the default branch gives `usual`. */
export function whyNotBase(person: Person, chosen: Settings, usual: Settings): string | null {
  const keys = (Object.keys(usual) as (keyof Settings)[]).filter(
    (key) => JSON.stringify(chosen[key]) !== JSON.stringify(usual[key]),
  );
  if (keys.length === 0) return null;
  const action = `Starting from a base whose settings differ from the default branch's (${keys.join(", ")})`;
  return whyNotRole(person, "approver", action);
}
