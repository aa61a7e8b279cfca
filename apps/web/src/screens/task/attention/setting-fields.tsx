import type { Task } from "@shonin/core/api/task";
import type { SettingsPatch } from "@shonin/core/project/settings";
import { spentBudget } from "@shonin/core/task/budget";
import type { ReactNode } from "react";
import { useSaved } from "../../../shell/drafts.ts";

const labels = {
  budgetUsd: "Budget in dollars",
  budgetTokens: "Budget in tokens",
  test: "Test command",
  setup: "Setup command",
  memory: "Memory cap",
};

export type SettingKey = keyof typeof labels;

type Values = Partial<Record<SettingKey, string>>;

export type SettingDraft = {
  keys: SettingKey[];
  values: Values;
  isEdited: boolean;
  edit(key: SettingKey, text: string): void;
  clear(): void;
  /** Throws if a field cannot be read. */
  changed(): SettingsPatch;
};

/** The settings that a decision can change, as they stand in its draft. */
export function useSettingDraft(task: Task, keys: SettingKey[], draft: string): SettingDraft {
  const [typed, setTyped] = useSaved<Values>(`${draft}/settings`, {});
  const texts = keys.map((key) => [key, typed[key] ?? suggestion(task, key)] as const);
  return {
    keys,
    values: Object.fromEntries(texts),
    isEdited: Object.keys(typed).length > 0,
    edit: (key, text) => setTyped({ ...typed, [key]: text }),
    clear: () => setTyped({}),
    changed() {
      const entries = texts.map(([key, text]) => [key, readSetting(key, text.trim(), task)] as const);
      return Object.fromEntries(entries.filter(([key, value]) => value !== task.settings[key]));
    },
  };
}

export function SettingFields({ draft: { keys, values, edit } }: { draft: SettingDraft }): ReactNode {
  return (
    <div className="settings">
      {keys.map((key) => (
        <label key={key}>
          {labels[key]}
          <input
            className="field"
            value={values[key]}
            onChange={({ target }) => edit(key, target.value)}
            autoCapitalize="off"
            spellCheck={false}
          />
        </label>
      ))}
    </div>
  );
}

export function amountIn(text: string): number | null {
  const amount = Number(text.trim().replace(/^\$/, ""));
  return Number.isFinite(amount) && amount > 0 ? amount : null;
}

function suggestion(task: Task, key: SettingKey): string {
  if (key === "budgetUsd" || key === "budgetTokens") return String(spentBudget(task).raised);
  return task.settings[key] || "";
}

function readSetting(key: SettingKey, text: string, { settings }: Task): string | number | false {
  // A field cleared by accident must not turn a tested task into a self-checked one.
  if (key === "test" && text === "" && settings.test !== false)
    throw new Error("The test command is blank. Give one, or write false to make this task self-checked.");
  if (key === "test" || key === "setup") return text === "" || text === "false" ? false : text;
  if (key === "memory") return text;
  const amount = amountIn(text);
  if (amount !== null) return amount;
  const expected = key === "budgetUsd" ? "dollars above 0, such as 20" : "tokens above 0, such as 10000000";
  throw new Error(`The budget must be a number of ${expected}; got "${text}".`);
}
