import { inert } from "@shonin/core/text/clean";
import type { ReactNode } from "react";
import "./parts.css";

export function TestNames({ label, names }: { label: string; names: string[] }): ReactNode {
  if (names.length === 0) return null;
  return (
    <ul className="task-names" aria-label={label}>
      {names.map((name, index) => (
        <li key={index}>{inert(name)}</li>
      ))}
    </ul>
  );
}
