import type { Task } from "@shonin/core/api/task";
import { whyNotDecide } from "@shonin/core/people/decisions";
import type { Decision } from "@shonin/core/task/commands";
import { useCaller } from "../../api/caller.ts";
import { useProjects } from "../../api/projects.ts";

/** Why this person may not, or null. The server checks again. */
export function useRefusal(task: Task, decision: Decision["type"]): string | null {
  const caller = useCaller();
  const project = useProjects().data?.find(({ id }) => id === task.project);
  return caller && whyNotDecide(caller, decision, task, project?.settings ?? {});
}
