import { type ReactNode, type Ref, useId } from "react";

type Props = {
  label: string;
  value: string;
  onChange(text: string): void;
  maxLength?: number;
  ref?: Ref<HTMLTextAreaElement>;
};

export function TextField({ label, onChange, ...rest }: Props): ReactNode {
  const id = useId();
  return (
    <div className="labelled">
      <label htmlFor={id}>{label}</label>
      <textarea
        {...rest}
        id={id}
        className="field"
        rows={2}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={({ key, metaKey, ctrlKey, currentTarget }) => {
          if (key === "Enter" && (metaKey || ctrlKey)) currentTarget.form?.requestSubmit();
        }}
      />
    </div>
  );
}
