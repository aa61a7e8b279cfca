import { defaultLabel } from "@shonin/core/accounts/key";
import { describeAccount } from "@shonin/core/accounts/wording";
import type { Account } from "@shonin/core/api/accounts";
import { withPreviewDefaults } from "@shonin/core/project/preview";
import { describeService } from "@shonin/core/project/services";
import type { DenyRule, PreviewSetting, ProjectSettings, Settings } from "@shonin/core/project/settings";
import { readTable, writeTable } from "@shonin/core/project/table-text";
import { exactDollars } from "@shonin/core/text/dollars";
import { catalogue, type SettingKey } from "./catalogue.ts";

export type Value = ProjectSettings[SettingKey];

export function showSetting(key: SettingKey, value: Value, accounts: Account[]): string {
  const { kind, blank = "not set" } = catalogue[key];
  if (typeof value === "boolean") return value ? "on" : "off";
  if (isBlank(value)) return blank;
  if (kind === "secret") return "set, and hidden";
  if (typeof value === "number") return kind === "dollars" ? exactDollars(value) : value.toLocaleString("en");
  if (typeof value === "string") return kind === "account" ? showAccount(value, accounts) : value;
  if (key === "preview") {
    const { command, paths, viewports, gate } = withPreviewDefaults(value as PreviewSetting);
    return `${command}\npaths: ${paths.join(", ")}\nviewports: ${viewports.join(", ")}\ngate: ${gate ? "on" : "off"}`;
  }
  if (key === "services")
    return Object.entries(value as Settings["services"])
      .map((service) => describeService(...service))
      .join("\n");
  if (key === "deny")
    return (value as DenyRule[]).map(({ command, reason }) => `${command}: ${reason}`).join("\n");
  if (Array.isArray(value)) return value.join("\n");
  const showPart = (name: string, part: unknown): string =>
    key === "review" && name === "account"
      ? showAccount(String(part), accounts)
      : [part || "off"].flat().join(", ");
  return Object.entries(value ?? {})
    .map(([name, part]) => `${name}: ${showPart(name, part)}`)
    .join("\n");
}

/** Null for a setting that is typed, and not picked. */
export function choicesOf(key: SettingKey, accounts: Account[]): { value: string; label: string }[] | null {
  const setting = catalogue[key];
  const plain = (values: readonly string[]): { value: string; label: string }[] =>
    values.map((value) => ({ value, label: value }));
  if (setting.kind === "flag") return plain(["on", "off"]);
  const blank = setting.blank ? [{ value: "", label: setting.blank }] : [];
  if (setting.kind === "choice") return [...blank, ...plain(setting.choices)];
  if (setting.kind !== "account") return null;
  return [
    ...blank,
    ...accounts.flatMap((each) =>
      each.id ? [{ value: each.id, label: `${each.agent}, ${describeAccount(each)}` }] : [],
    ),
  ];
}

/** What the field holds when it opens. */
export function textOf(key: SettingKey, value: Value): string {
  const { kind } = catalogue[key];
  if (kind === "flag") return value ? "on" : "off";
  if (kind === "secret" || value === false || isBlank(value)) return "";
  if (kind === "table") return writeTable(key, value);
  return Array.isArray(value) ? value.join("\n") : String(value);
}

/** Throws if the text cannot be read. The daemon checks the value, and words that refusal. */
export function readSetting(key: SettingKey, typed: string): unknown {
  const { kind, label, blank } = catalogue[key];
  const text = typed.trim();
  switch (kind) {
    case "command":
      return text === "" || text === "false" ? false : text;
    case "secret":
      if (text === "") throw new Error("This is blank. Give a command, or cancel and reset it.");
      return text;
    case "flag":
      return text === "on";
    case "list":
      return text.split("\n").flatMap((line) => line.trim() || []);
    case "table":
      return readTable(key, text);
    case "count":
    case "dollars": {
      // Only a comma that groups thousands may go: "7,50" is not 750.
      const digits = text.replace(/^\$/, "").replace(/,(?=\d{3}\b)/g, "");
      if (!/^-?\d*\.?\d+$/.test(digits))
        throw new Error(
          `${label} must be a number, such as ${kind === "dollars" ? "7.50" : "4"}; got "${text}".`,
        );
      return Number(digits);
    }
    default:
      return text === "" && (blank || key === "report") ? null : text;
  }
}

function showAccount(name: string, accounts: Account[]): string {
  const account = accounts.find(({ id }) => id === name);
  if (account) return describeAccount(account);
  return name === defaultLabel ? "the daemon's own login" : name;
}

function isBlank(value: Value): boolean {
  return (
    value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0)
  );
}
