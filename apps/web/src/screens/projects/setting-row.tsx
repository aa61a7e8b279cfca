import type { UpdateProject } from "@shonin/core/api/requests";
import type { DryRun } from "@shonin/core/api/responses";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { client } from "../../api/client.ts";
import { projectsKey } from "../../api/projects.ts";
import { queries } from "../../api/queries.ts";
import { Problem } from "../../ui/problem.tsx";
import { SettingSource } from "../../ui/setting-source.tsx";
import { type CommonSetting, showSetting } from "./common-settings.ts";
import styles from "./projects.module.css";

type Props = { project: string; setting: CommonSetting; terms: DryRun };

export function SettingRow({ project, setting: { key, label, hint, parse }, terms }: Props): ReactNode {
  const value = terms.settings[key];
  const [text, setText] = useState<string | null>(null);
  const toggle = useRef<HTMLButtonElement>(null);
  const close = (): void => {
    setText(null);
    update.reset();
    toggle.current?.focus();
  };
  const update = useMutation({
    mutationFn: async (change: UpdateProject) => {
      await client.updateProject(project, change);
      await queries.invalidateQueries({ queryKey: projectsKey });
    },
  });
  const send = (change: UpdateProject): void => update.mutate(change, { onSuccess: close });

  return (
    <li className={styles.setting}>
      <div>
        <strong>{label}</strong>
        <small className="muted">{hint}</small>
      </div>
      {text === null ? (
        <div className={styles.value}>
          <code>{showSetting(key, value)}</code>
          <SettingSource source={terms.sources[key]} />
        </div>
      ) : (
        <form
          className={`${styles.value} ${styles.inline}`}
          onKeyDown={(event) => event.key === "Escape" && close()}
          onSubmit={(event) => {
            event.preventDefault();
            send({ settings: { [key]: parse(text.trim()) } });
          }}
        >
          {/* An input would drop the line breaks of a script. */}
          <textarea
            ref={focus}
            className="field"
            rows={text.split("\n").length}
            aria-label={label}
            placeholder={parse("") === false ? "Empty means none" : undefined}
            autoCapitalize="off"
            spellCheck={false}
            value={text}
            onChange={({ target }) => setText(target.value)}
            onKeyDown={(event) => {
              if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
              event.preventDefault();
              event.currentTarget.form?.requestSubmit();
            }}
          />
          <button type="submit" className="button primary">
            Save
          </button>
        </form>
      )}
      <div className={styles.actions}>
        {text === null && terms.sources[key] === "project" && (
          <button
            type="button"
            className="button quiet"
            aria-label={`Unset ${label.toLowerCase()}`}
            onClick={() => send({ unset: [key] })}
          >
            Unset
          </button>
        )}
        <button
          ref={toggle}
          type="button"
          className="button"
          aria-label={text === null ? `Edit ${label.toLowerCase()}` : undefined}
          onClick={() => (text === null ? setText(String(value || "")) : close())}
        >
          {text === null ? "Edit" : "Cancel"}
        </button>
      </div>
      <Problem error={update.error} />
    </li>
  );
}

function focus(field: HTMLTextAreaElement | null): void {
  field?.focus();
  field?.select();
}
