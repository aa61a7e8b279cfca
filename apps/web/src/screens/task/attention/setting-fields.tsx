import type { Task } from "@shonin/core/api/task";
import type { SettingsPatch } from "@shonin/core/project/settings";
import type { ReactNode } from "react";

const labels = {
  budgetUsd: "Budget in dollars",
  test: "Test command",
  setup: "Setup command",
  memory: "Memory cap",
};

export type SettingKey = keyof typeof labels;

/** The settings that a decision can change. `changedSettings` reads them back from their form. */
export function SettingFields({ task, keys }: { task: Task; keys: SettingKey[] }): ReactNode {
  return (
    <div className="settings">
      {keys.map((key) => (
        <label key={key}>
          {labels[key]}
          <input
            className="field"
            name={key}
            defaultValue={suggestion(task, key)}
            autoCapitalize="off"
            spellCheck={false}
          />
        </label>
      ))}
    </div>
  );
}

export function changedSettings(task: Task, keys: SettingKey[], form: FormData): SettingsPatch {
  const entries = keys.map((key) => [key, readSetting(key, String(form.get(key)).trim(), task)] as const);
  return Object.fromEntries(entries.filter(([key, value]) => value !== task.settings[key]));
}

function suggestion({ settings, costUsd }: Task, key: SettingKey): string {
  if (key === "budgetUsd") return String(Math.ceil(2 * Math.max(settings.budgetUsd, costUsd ?? 0)));
  return settings[key] || "";
}

function readSetting(key: SettingKey, text: string, { settings }: Task): string | number | false {
  // A field cleared by accident must not turn a tested task into a self-checked one.
  if (key === "test" && text === "" && settings.test !== false)
    throw new Error("The test command is blank. Give one, or write false to make this task self-checked.");
  if (key === "test" || key === "setup") return text === "" || text === "false" ? false : text;
  if (key === "memory") return text;
  const dollars = Number(text.replace(/^\$/, ""));
  if (dollars > 0) return dollars;
  throw new Error(`The budget must be a number of dollars, such as 20; got "${text}".`);
}
