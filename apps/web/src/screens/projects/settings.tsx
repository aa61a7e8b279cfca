import type { DryRun, Project } from "@shonin/core/api/responses";
import { defaultSettings, type ProjectSettings } from "@shonin/core/project/settings";
import type { ReactNode } from "react";
import { useAccounts } from "../../api/accounts.ts";
import { useRole } from "../../api/caller.ts";
import { SettingSource } from "../../ui/setting-source.tsx";
import { catalogue, groups, type Setting, type SettingKey } from "./catalogue.ts";
import { SettingRow } from "./setting-row.tsx";
import { choicesOf, readSetting, showSetting, textOf } from "./setting-text.ts";

const defaults: ProjectSettings = { ...defaultSettings, holdout: false, separateApprover: false };
const detected: SettingKey[] = ["test", "setup", "build", "checks"];

/** `terms` is missing while the repository is being read, if it cannot be, and for a viewer, who may not ask. */
export function Settings({ project, terms }: { project: Project; terms?: DryRun }): ReactNode {
  const accounts = useAccounts().data ?? [];
  const seesAll = useRole("member");
  const keys = (Object.keys(catalogue) as SettingKey[]).filter((key) => seesAll || key in project.settings);

  function row(key: SettingKey): ReactNode {
    const setting = catalogue[key];
    const isOwn = key in project.settings;
    // Just after a reset, the last dry run still has the project's value.
    const isRead = !(key in defaultSettings) || (terms !== undefined && terms.sources[key] !== "project");
    const value = { ...defaults, ...(isRead && terms?.settings), ...project.settings }[key];
    // The project's checks join the others by name, and do not replace them.
    const shown =
      key === "checks" && isOwn && terms?.sources.checks === "project" ? terms.settings.checks : value;
    const isUnknown = !isOwn && !isRead && detected.includes(key);
    const editor = {
      text: textOf(key, value),
      choices: choicesOf(key, accounts),
      placeholder: placeholderOf(setting),
      hasLines: setting.kind === "list" || setting.kind === "table",
      read: (text: string) => ({ settings: { [key]: readSetting(key, text) } }),
    };
    return (
      <SettingRow
        key={key}
        project={project.id}
        label={setting.label}
        hint={
          <>
            <code>{key}</code> · {setting.hint}
          </>
        }
        editor={editor}
        reset={isOwn ? key : undefined}
      >
        <code>{isUnknown ? "not known" : showSetting(key, shown, accounts)}</code>
        {isOwn || isRead ? (
          <SettingSource source={isOwn ? "project" : terms?.sources[key]} />
        ) : (
          <small className="muted">
            {isUnknown ? "until the repository is read" : "default, unless shonin.toml sets it"}
          </small>
        )}
      </SettingRow>
    );
  }

  return groups.map((group) => {
    const rows = keys.filter((key) => catalogue[key].group === group).map(row);
    return (
      rows.length > 0 && (
        <section key={group} className="labelled">
          <h2>{group}</h2>
          <ul className="card rows">{rows}</ul>
        </section>
      )
    );
  });
}

function placeholderOf(setting: Setting): string | undefined {
  if (setting.kind === "table") return setting.example;
  if (setting.kind === "list") return "One on each line";
  return setting.kind === "command" ? "Empty turns it off" : undefined;
}
