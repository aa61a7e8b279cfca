import { type ResolvedSettings, resolveSettings } from "./resolve.ts";
import type { Settings, SettingsPatch } from "./settings.ts";

type Layers = Record<"file" | "detected", SettingsPatch>;

/** Who does the work, and who pays, was agreed when the task was started. */
const fixedKeys: (keyof Settings)[] = ["agent", "agentCommand", "account"];

/**
 * What changes in a task's settings when the repository's part of them comes from `target` in place of `base`.
 * What a person set, on the task or the project, stays.
 */
export function adoptSettings(
  { settings, sources }: ResolvedSettings,
  { base, target }: { base: Layers; target: Layers },
): { settings: SettingsPatch; sources: ResolvedSettings["sources"] } {
  const [was, offered] = [resolveSettings(base), resolveSettings(target)];
  const isOwn = (key: keyof Settings): boolean =>
    fixedKeys.includes(key) || sources[key] === "task" || sources[key] === "project";
  const keys = (Object.keys(settings) as (keyof Settings)[]).filter(
    (key) => key !== "env" && !isOwn(key) && !isSame(was.settings[key], offered.settings[key]),
  );
  const ownVariables = Object.entries(settings.env).filter(
    ([name, value]) => was.settings.env[name] !== value,
  );
  const wanted = {
    ...offered.settings,
    env: { ...offered.settings.env, ...Object.fromEntries(ownVariables) },
  };

  const changed = [...keys, "env" as const].filter((key) => !isSame(settings[key], wanted[key]));
  const kept = Object.entries(sources).filter(([key]) => !keys.includes(key as keyof Settings));
  const taken = keys.flatMap((key) => (offered.sources[key] ? [[key, offered.sources[key]]] : []));
  return {
    settings: Object.fromEntries(changed.map((key) => [key, wanted[key]])),
    sources: Object.fromEntries([...kept, ...taken]),
  };
}

/** The database does not keep the order of an object's keys. */
function isSame(one: unknown, other: unknown): boolean {
  const sorted = (_key: string, value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return JSON.stringify(one, sorted) === JSON.stringify(other, sorted);
}
