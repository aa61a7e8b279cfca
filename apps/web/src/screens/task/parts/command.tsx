import type { ReactNode } from "react";
import { CopyButton } from "./copy-button.tsx";

/** Something that only a terminal can do. */
export function Command({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <>
      <code className="command">{text}</code>
      <CopyButton label={label} text={text} />
    </>
  );
}
