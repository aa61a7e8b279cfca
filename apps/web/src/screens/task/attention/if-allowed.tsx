import type { Task } from "@shonin/core/api/task";
import type { Decision } from "@shonin/core/task/commands";
import type { ReactNode } from "react";
import { useRefusal } from "../use-refusal.ts";

type Props = { task: Task; decision: Decision["type"]; children: ReactNode };

/** The controls for a decision, or why this person cannot make it. */
export function IfAllowed({ task, decision, children }: Props): ReactNode {
  const reason = useRefusal(task, decision);
  return reason ? <p className="muted">{reason}</p> : children;
}
