import type { Task } from "@shonin/core/api/task";
import { whyNotDecide } from "@shonin/core/people/decisions";
import type { ReactNode } from "react";
import { useCaller } from "../../../api/caller.ts";
import { useProjects } from "../../../api/projects.ts";

type Props = { task: Task; decision: "approve" | "accept" | "merge"; children: ReactNode };

/** The button for a decision, or why this person cannot make it. The server checks again. */
export function IfAllowed({ task, decision, children }: Props): ReactNode {
  const caller = useCaller();
  const project = useProjects().data?.find(({ id }) => id === task.project);
  const reason = caller && whyNotDecide(caller, decision, task, project?.settings ?? {});
  return reason ? <p className="callout">{reason}</p> : children;
}
