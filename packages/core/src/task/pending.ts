import type { TaskEvent } from "../api/events.ts";
import type { Task } from "../api/task.ts";
import { isSettled, type SideJob } from "./states.ts";

type Standing = Pick<Task, "state" | "baseline" | "proof" | "mutation" | "recheck" | "merge">;

const endings: Partial<Record<string, SideJob>> = {
  prepared: "prepare",
  baseline_finished: "baseline",
  proof_finished: "proof",
  mutation_finished: "mutation",
  recheck_finished: "recheck",
  merge_finished: "merge",
};

/** The side jobs that are running or waiting to. A proof or merge stays `pending` while the task is not done, but rests. */
export function pendingJobs(task: Standing): SideJob[] {
  if (task.state === "cancelled") return [];
  const jobs =
    task.state === "done"
      ? (["baseline", "proof", "mutation", "recheck", "merge"] as const)
      : (["baseline"] as const);
  return jobs.filter((job) => task[job]?.status === "pending");
}

/** Settled, with no side job to come but a mutation, which nothing waits for. */
export function isIdle(task: Standing): boolean {
  return isSettled(task.state) && pendingJobs(task).every((job) => job === "mutation");
}

/** Whether approved work cannot go on until that job has ended. */
export function isHeldUpBy(task: Standing, job: SideJob): boolean {
  if (task.state !== "implementing" && task.state !== "verifying") return false;
  return job === "prepare" || (job === "baseline" && task.baseline?.status === "pending");
}

/** The side job that printed this event, if one did. */
export function jobOf(event: TaskEvent): SideJob | undefined {
  return "state" in event ? undefined : event.job;
}

export function jobEndedBy(event: TaskEvent): SideJob | undefined {
  return endings[event.type];
}
