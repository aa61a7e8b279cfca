import type { DryRun, Project } from "@shonin/core/api/responses";
import type { ReactNode } from "react";
import { SettingSource } from "../../ui/setting-source.tsx";
import { commonSettings, showSetting } from "./common-settings.ts";
import styles from "./projects.module.css";

export function OtherSettings({ project, terms }: { project: Project; terms: DryRun }): ReactNode {
  // A dry run leaves out the project's secrets and its held-out check; the record has them masked.
  const { env, holdout = false, separateApprover = false } = project.settings;
  const settings = { ...terms.settings, env: { ...terms.settings.env, ...env }, holdout, separateApprover };
  const others = Object.entries(settings).filter(([key]) => !commonSettings.some((each) => each.key === key));
  return (
    <section className="labelled">
      <h2>Other settings</h2>
      <p className="muted">
        Change these in shonin.toml, or with <code>shonin project</code>.
      </p>
      <ul className="card rows">
        {others.map(([key, value]) => (
          <li key={key} className={styles.other} data-lines={key === "preview" && value !== false}>
            <code className="muted">{key}</code>
            <code>{showSetting(key, value)}</code>
            <SettingSource source={key in project.settings ? "project" : terms.sources[key]} />
          </li>
        ))}
      </ul>
    </section>
  );
}
