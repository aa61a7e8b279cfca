import { type ReactNode, useEffect, useId, useRef } from "react";

type Props = {
  label: string;
  value: string;
  onChange(text: string): void;
  takesFocus?: boolean;
  rows?: number;
};

export function ProseField({ label, value, onChange, takesFocus, rows = 3 }: Props): ReactNode {
  const id = useId();
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (takesFocus) field.current?.focus();
  }, [takesFocus]);
  return (
    <div>
      <label htmlFor={id}>{label}</label>
      <textarea
        id={id}
        ref={field}
        className="field"
        rows={rows}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={({ key, metaKey, ctrlKey, currentTarget }) => {
          if (key === "Enter" && (metaKey || ctrlKey)) currentTarget.form?.requestSubmit();
        }}
      />
    </div>
  );
}
