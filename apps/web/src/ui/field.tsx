import { type InputHTMLAttributes, type ReactNode, useId } from "react";

/** A labelled input for a name, a path or a key. */
export function Field({
  label,
  ...input
}: { label: string } & InputHTMLAttributes<HTMLInputElement>): ReactNode {
  const id = useId();
  return (
    <div className="labelled">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        className="field"
        autoCapitalize="off"
        autoComplete="off"
        spellCheck={false}
        {...input}
      />
    </div>
  );
}
