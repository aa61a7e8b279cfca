import { defaultSettings, type Settings, type SettingsPatch } from "./settings.ts";

export type SettingsSource = "task" | "project" | "file" | "detected";

export type ResolvedSettings = {
  settings: Settings;
  /** The strongest source that set each key. A key that has its default is absent. */
  sources: Partial<Record<keyof Settings, SettingsSource>>;
};

const weakestFirst: SettingsSource[] = ["detected", "file", "project", "task"];

export function resolveSettings(layers: Partial<Record<SettingsSource, SettingsPatch>>): ResolvedSettings {
  let settings = defaultSettings;
  const sources: ResolvedSettings["sources"] = {};
  for (const source of weakestFirst) {
    const patch = taskKeysOf(layers[source] ?? {});
    settings = patchSettings(settings, patch);
    for (const key of Object.keys(patch)) sources[key as keyof Settings] = source;
  }
  return { settings, sources };
}

/** `env` and `checks` merge by name. Every other key, lists included, is replaced. */
export function patchSettings(settings: Settings, patch: SettingsPatch): Settings {
  const { checks = settings.checks } = patch;
  return {
    ...settings,
    ...taskKeysOf(patch),
    checks: checks && { ...(settings.checks || {}), ...checks },
    env: { ...settings.env, ...patch.env },
  };
}

/** What only a project's record may hold never reaches a task. */
function taskKeysOf(patch: SettingsPatch): SettingsPatch {
  return Object.fromEntries(
    Object.entries(patch).filter(([key, value]) => value !== undefined && key in defaultSettings),
  );
}
