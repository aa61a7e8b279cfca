import type { Task } from "../api/task.ts";
import { awaitsTask } from "./chain.ts";
import type { TaskRecord } from "./record.ts";
import { isFinished, isSettled, type JobKind, type Step, steps } from "./states.ts";

/** Names one of a task's jobs. The same kind of work gets a new ticket whenever it has to be done afresh. */
export type JobName = { kind: JobKind; ticket: number };

export type WantedJob = JobName & {
  commit: string;
  notBefore: string | null;
  /** The worker that has the task's folders, if the job needs them. */
  affinity: string | null;
  /** Why the task says that it waits. Null if it does not wait for this job. */
  delay: NonNullable<Task["waiting"]>["for"] | "unexplained" | null;
};

/** The work that should be queued or running for this task. A job that is no longer listed is called off. */
export function wantedJobs(task: TaskRecord): WantedJob[] {
  const { base, baseline, machine, merge, mutation, proof, recheck, state, waiting } = task;
  const commit = task.commit ?? base.commit;
  const awaited = awaitedKind(task);
  const job = (kind: JobKind, ticket: number, more: Partial<WantedJob> = {}): WantedJob => ({
    ...{ kind, ticket, commit, notBefore: null, affinity: null },
    delay: kind === awaited ? (waiting?.for ?? "unexplained") : null,
    ...more,
  });
  const onItsWorker = { affinity: machine.worker };
  const isDone = state === "done";
  return [
    awaited === machine.step &&
      job(machine.step, machine.ticket, { ...onItsWorker, notBefore: waiting?.until ?? null }),
    baseline?.status === "pending" && job("baseline", machine.baseRound, { commit: base.commit }),
    wantsPreparing(task) && job("prepare", machine.baseRound, onItsWorker),
    isDone && proof?.status === "pending" && job("proof", machine.round),
    isDone && mutation?.status === "pending" && proof?.status !== "pending" && job("mutation", machine.round),
    isDone && recheck?.status === "pending" && job("recheck", machine.round),
    // A merge waits for a recheck, whose result could forbid it.
    awaited === "merge" && merge !== null && job("merge", machine.round),
  ].filter((each) => each !== false);
}

export function findJob(task: TaskRecord, { kind, ticket }: JobName): WantedJob | undefined {
  return wantedJobs(task).find((job) => job.kind === kind && job.ticket === ticket);
}

/** The one job that the task cannot go on without. */
export function awaitedKind(task: TaskRecord): JobKind | null {
  const { baseline, machine, merge, recheck, state } = task;
  if (state === "done")
    return recheck?.status === "pending" ? "recheck" : merge?.status === "pending" ? "merge" : null;
  if (isSettled(state) || awaitsTask(task)) return null;
  const needsBaseline = machine.step === "implement" || machine.step === "verify";
  return needsBaseline && baseline?.status === "pending" ? "baseline" : machine.step;
}

export function isStep(kind: JobKind): kind is Step {
  return steps.some((step) => step === kind);
}

/** A reply ends such a wait, and the same step runs again. */
export function awaitsProvider({ waiting }: TaskRecord): boolean {
  return waiting?.for === "rate_limit" || waiting?.for === "outage";
}

/** The step has no result yet, so a reply can have it run again. */
export function wasCutShort(task: TaskRecord): boolean {
  const { parked } = task;
  return parked
    ? ["setup", "delivery", "interrupted", "paused"].includes(parked.reason)
    : awaitsProvider(task);
}

/** Setup gets a head start while the plan is made and read. A baseline runs it too, so that goes first. */
function wantsPreparing({ baseline, commit, kind, machine, settings, state }: TaskRecord): boolean {
  if (kind === "question") return false;
  const isDue = settings.setup !== false && !machine.isPrepared && commit === null && !isFinished(state);
  return isDue && machine.worker !== null && baseline?.status !== "pending" && baseline?.status !== "unable";
}
