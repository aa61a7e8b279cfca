import type { Task } from "@shonin/core/api/task";
import { pendingJobs } from "@shonin/core/task/pending";
import { isFinished, type SideJob } from "@shonin/core/task/states";
import { showsTestRuns } from "@shonin/core/verification/read";
import { type ReactNode, useState } from "react";
import { Ago } from "../../../ui/time.tsx";
import type { JobOutput } from "../log/fold.ts";
import { useLog } from "../log/use-log.tsx";
import { Output } from "../parts/output.tsx";

const wording: Record<SideJob, [name: string, purpose: string]> = {
  prepare: ["Setup", "Installs the dependencies."],
  baseline: ["Baseline", "The tests on the base commit, without the agent's work."],
  proof: ["Proof", "The task's tests on the base's source, where they are meant to fail."],
  mutation: ["Mutation", "Small changes to the new lines, tried against the tests."],
  recheck: ["Recheck", "The tests on the delivered commit again, in a new folder."],
  merge: ["Merge", "The commands that ran to land the commit."],
};

/** What the jobs beside the task's steps print. Those that are running are shown apart from those that have ended. */
export function SideJobs({ task, show }: { task: Task; show: "running" | "ended" }): ReactNode {
  const isRunning = ({ job, hasEnded }: JobOutput): boolean =>
    !hasEnded && (job === "prepare" ? !isFinished(task.state) : pendingJobs(task).includes(job));
  const outputs = useLog()
    .jobs.filter(({ job }) => showsTestRuns(task) || job === "prepare" || job === "merge")
    .filter((output) => isRunning(output) === (show === "running"));
  if (outputs.length === 0) return null;
  return (
    <>
      <h3>{show === "running" ? "Running beside the task" : "Output of other jobs"}</h3>
      {outputs.toReversed().map((output) => (
        <Job key={output.key} output={output} isRunning={show === "running"} />
      ))}
    </>
  );
}

function Job({ output, isRunning }: { output: JobOutput; isRunning: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(isRunning);
  const [name, purpose] = wording[output.job] ?? [output.job, ""];
  return (
    <section className="card stack padded task-run" aria-label={`${name} output`}>
      <div className="inline">
        <h4>{name}</h4>
        {isRunning && (
          <span className="badge" data-tone="working">
            running
          </span>
        )}
        <span className="muted">
          {purpose} Started <Ago at={output.at} />.
        </span>
      </div>
      <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary className="muted">Output</summary>
        {isOpen && <Output text={output.text} opensAt="end" />}
      </details>
    </section>
  );
}
