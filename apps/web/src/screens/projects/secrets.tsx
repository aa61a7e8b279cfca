import type { DryRun, Project } from "@shonin/core/api/responses";
import { type ReactNode, useState } from "react";
import { useRole } from "../../api/caller.ts";
import { Field } from "../../ui/field.tsx";
import { Problem } from "../../ui/problem.tsx";
import { SettingSource } from "../../ui/setting-source.tsx";
import styles from "./projects.module.css";
import { useUpdate } from "./use-update.ts";

/** The project's `env`. A value goes to the daemon, and never comes back. */
export function Secrets({ project, terms }: { project: Project; terms?: DryRun }): ReactNode {
  const mayChange = useRole("admin");
  const update = useUpdate(project.id);
  const [removing, setRemoving] = useState<string | null>(null);
  const names = Object.keys(project.settings.env ?? {});
  const committed = Object.entries(terms?.settings.env ?? {}).filter(([name]) => !names.includes(name));
  if (!mayChange && names.length + committed.length === 0) return null;

  function save(form: HTMLFormElement): void {
    const data = new FormData(form);
    const [name, value] = [String(data.get("name")).trim(), String(data.get("value"))];
    const read = (): { settings: { env: Record<string, string> } } => {
      if (name === "" || value === "") throw new Error("Give the secret a name and a value.");
      return { settings: { env: { [name]: value } } };
    };
    update.mutate(read, { onSuccess: () => form.reset() });
  }

  return (
    <section className="labelled" aria-label="Secrets">
      <h2>Secrets and variables</h2>
      <p className="muted">
        Setup, the tests and the agent get these. A secret is kept from the planner and out of the repository,
        and is never shown again.
        {mayChange && " Save its name again to replace it."}
      </p>
      <ul className="card rows">
        {names.map((name) => (
          <li key={name} className={styles.setting}>
            <strong>{name}</strong>
            <div className={styles.value}>
              <code>set, and hidden</code>
              <SettingSource source="project" />
            </div>
            {mayChange && (
              <div className={styles.actions}>
                {removing === name && (
                  <button
                    type="button"
                    className="button primary"
                    onClick={() =>
                      update.mutate(() => ({ unset: [`env.${name}`] }), {
                        onSettled: () => setRemoving(null),
                      })
                    }
                  >
                    Remove for good
                  </button>
                )}
                <button
                  type="button"
                  className="button quiet"
                  aria-label={`${removing === name ? "Keep" : "Remove"} ${name}`}
                  aria-expanded={removing === name}
                  onClick={() => setRemoving(removing === name ? null : name)}
                >
                  {removing === name ? "Keep" : "Remove"}
                </button>
              </div>
            )}
          </li>
        ))}
        {committed.map(([name, value]) => (
          <li key={name} className={styles.setting}>
            <strong>{name}</strong>
            <div className={styles.value}>
              <code>{value}</code>
              <SettingSource source={terms?.sources.env} />
            </div>
          </li>
        ))}
        {mayChange && (
          <li>
            <form
              className={styles.secret}
              onSubmit={(event) => {
                event.preventDefault();
                save(event.currentTarget);
              }}
            >
              <Field name="name" label="Secret's name" placeholder="NPM_TOKEN" />
              <Field name="value" label="Its value" type="password" autoComplete="new-password" />
              <button type="submit" className="button">
                Save secret
              </button>
            </form>
          </li>
        )}
      </ul>
      <Problem error={update.error} />
    </section>
  );
}
