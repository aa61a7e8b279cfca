import { withPreviewDefaults } from "@shonin/core/project/preview";
import type { PreviewSetting, Settings } from "@shonin/core/project/settings";

export type CommonSetting = {
  key: "test" | "setup" | "build" | "memory" | "budgetUsd";
  label: string;
  hint: string;
  parse: (text: string) => string | number | false;
};

const command = (text: string): string | false => text || false;

/** The daemon checks each value, and words the refusal. */
export const commonSettings: CommonSetting[] = [
  { key: "test", label: "Test command", hint: "Decides whether a task is done.", parse: command },
  { key: "setup", label: "Setup command", hint: "Installs dependencies.", parse: command },
  { key: "build", label: "Build command", hint: "Runs before the tests.", parse: command },
  { key: "memory", label: "Memory", hint: "The cap for each step, such as 3G.", parse: (text) => text },
  {
    key: "budgetUsd",
    label: "Budget",
    hint: "Dollars for each task.",
    parse: (text) => Number(text.replace(/^\$/, "")) || text,
  },
];

export function showSetting(key: string, value: Settings[keyof Settings]): string {
  if (key === "budgetUsd") return `$${value}`;
  if (key === "baseline") return String(value);
  if (value === null) return "not set";
  if (value === false) return "none";
  if (typeof value !== "object") return String(value);
  if (key === "preview") return showPreview(value as PreviewSetting);
  const items = Array.isArray(value) ? value : Object.keys(value);
  return items.map((item) => (typeof item === "string" ? item : item.command)).join(", ") || "none";
}

function showPreview(setting: PreviewSetting): string {
  const { command, paths, viewports, gate } = withPreviewDefaults(setting);
  return `${command}\npaths: ${paths.join(", ")}\nviewports: ${viewports.join(", ")}\ngate: ${gate}`;
}
