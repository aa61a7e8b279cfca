import type { Project } from "@shonin/core/api/responses";
import type { ReactNode } from "react";
import { showSetting } from "./common-settings.ts";
import styles from "./projects.module.css";

/** For a viewer, who may not ask for the dry run that reads the repository. */
export function OwnSettings({ project }: { project: Project }): ReactNode {
  const settings = Object.entries(project.settings);
  return (
    <section className="labelled">
      <h2>Settings</h2>
      <p className="muted">
        {settings.length > 0 ? "These are the project's own." : "The project has none of its own."} Seeing
        what shonin.toml and detection add needs the member role.
      </p>
      {settings.length > 0 && (
        <ul className="card rows">
          {settings.map(([key, value]) => (
            <li key={key} className={styles.other}>
              <code className="muted">{key}</code>
              <code>{showSetting(key, value)}</code>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
