import type { ReactNode } from "react";
import "./parts.css";

export function Meter({ label, value, max }: { label: string; value: number; max: number }): ReactNode {
  return (
    <meter className="task-meter" aria-label={label} value={value} max={max} data-high={value >= max * 0.9} />
  );
}
