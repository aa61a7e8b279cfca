import type { UpdateProject } from "@shonin/core/api/requests";
import { type ReactNode, useRef, useState } from "react";
import { useRole } from "../../api/caller.ts";
import { Problem } from "../../ui/problem.tsx";
import styles from "./projects.module.css";
import { useUpdate } from "./use-update.ts";

type Editor = {
  /** What the field holds when it opens. */
  text: string;
  choices?: { value: string; label: string }[] | null;
  placeholder?: string;
  /** Enter starts a line, where it would otherwise save. */
  hasLines?: boolean;
  read(text: string): UpdateProject;
};

type Props = {
  project: string;
  label: string;
  hint: ReactNode;
  editor: Editor;
  reset?: string;
  children: ReactNode;
};

/** One value of a project, which an admin can change. `reset` is the key to unset, if the project sets it. */
export function SettingRow({ project, label, hint, editor, reset, children }: Props): ReactNode {
  const mayChange = useRole("admin");
  const [text, setText] = useState<string | null>(null);
  const toggle = useRef<HTMLButtonElement>(null);
  const update = useUpdate(project);
  const close = (): void => {
    setText(null);
    update.reset();
    toggle.current?.focus();
  };
  const send = (change: () => UpdateProject): void => update.mutate(change, { onSuccess: close });

  return (
    <li className={styles.setting}>
      <div>
        <strong>{label}</strong>
        <small className="muted">{hint}</small>
      </div>
      {text === null ? (
        <div className={styles.value}>{children}</div>
      ) : (
        <form
          className={`${styles.value} ${styles.inline}`}
          onKeyDown={(event) => event.key === "Escape" && close()}
          onSubmit={(event) => {
            event.preventDefault();
            send(() => editor.read(text));
          }}
        >
          <Input label={label} editor={editor} text={text} onChange={setText} />
          <button type="submit" className="button primary">
            Save
          </button>
        </form>
      )}
      {mayChange && (
        <div className={styles.actions}>
          {text === null && reset && (
            <button
              type="button"
              className="button quiet"
              aria-label={`Reset ${label.toLowerCase()}`}
              onClick={() => send(() => ({ unset: [reset] }))}
            >
              Reset
            </button>
          )}
          <button
            ref={toggle}
            type="button"
            className="button"
            aria-label={text === null ? `Edit ${label.toLowerCase()}` : undefined}
            onClick={() => (text === null ? setText(editor.text) : close())}
          >
            {text === null ? "Edit" : "Cancel"}
          </button>
        </div>
      )}
      <Problem error={update.error} />
    </li>
  );
}

type InputProps = { label: string; editor: Editor; text: string; onChange(text: string): void };

function Input({ label, editor: { choices, placeholder, hasLines }, text, onChange }: InputProps): ReactNode {
  if (choices) {
    return (
      <select
        ref={focus}
        className="field"
        aria-label={label}
        value={text}
        onChange={({ target }) => onChange(target.value)}
      >
        {!choices.some(({ value }) => value === text) && <option>{text}</option>}
        {choices.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    );
  }
  // An input would drop the line breaks of a script.
  return (
    <textarea
      ref={focus}
      className="field"
      rows={(text || placeholder || "").split("\n").length}
      aria-label={label}
      placeholder={placeholder}
      autoCapitalize="off"
      autoComplete="off"
      spellCheck={false}
      value={text}
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
        if (hasLines && !event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}

function focus(field: HTMLTextAreaElement | HTMLSelectElement | null): void {
  field?.focus();
  if (field instanceof HTMLTextAreaElement) field.select();
}
