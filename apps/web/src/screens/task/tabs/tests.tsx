import type { Task } from "@shonin/core/api/task";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import { checksOn } from "@shonin/core/verification/named-checks";
import { maySayPassed, shownRuns, showsTestRuns, verdictRun } from "@shonin/core/verification/read";
import { describeBaseline, runPurposes } from "@shonin/core/verification/verdict";
import { describeVerification } from "@shonin/core/verification/wording";
import type { ReactNode } from "react";
import { hasAuditOutput } from "../log/fold.ts";
import { useLog } from "../log/use-log.tsx";
import { Mutants, Suppressions } from "./new-lines.tsx";
import { Run } from "./run.tsx";
import { SideJobs } from "./side-jobs.tsx";

export function TestsTab({ task }: { task: Task }): ReactNode {
  if (showsTestRuns(task)) return <Runs task={task} />;
  const why = task.verification
    ? describeVerification(task.verification).sentence
    : "There is no test command, so the server runs no tests on this task.";
  return (
    <div className="stack task-runs">
      <p className="card nothing">{why}</p>
      <SideJobs task={task} show="running" />
      {shownRuns(task, task.testRuns).map((run, index) => (
        <Run key={index} run={run} name="Before the tests were turned off" maySayPassed={false} />
      ))}
      <SideJobs task={task} show="ended" />
    </div>
  );
}

function Runs({ task }: { task: Task }): ReactNode {
  const { testRuns, auditRuns, baseline, settings } = task;
  const wording = { maySayPassed: maySayPassed(task) };
  const { testOutputs, auditOutputs, isLoading } = useLog();
  const logged = auditRuns.filter(hasAuditOutput);
  const own = testRuns.map((run, index) => ({ run, name: `Run ${index + 1}`, output: testOutputs[index] }));
  const audits = auditRuns.map((run, place) => ({ run, place, output: auditOutputs[logged.indexOf(run)] }));
  return (
    <div className="stack task-runs" aria-busy={isLoading}>
      <SideJobs task={task} show="running" />
      <h3>This task's commits</h3>
      {own.length === 0 && (
        <p className="muted">
          The server has not run <code>{settings.test}</code> on the agent's work yet.
        </p>
      )}
      {own.toReversed().map((each, index) => (
        <Run
          key={each.name}
          {...each}
          checks={hasNoNewFailure(each.run) ? checksOn(task.checks, each.run.commit) : []}
          isLatest={index === 0}
          isVerdict={each.run === verdictRun(task)}
          {...wording}
        />
      ))}
      <Suppressions audit={task.audit} />
      <Mutants mutation={task.mutation} />
      {audits.length > 0 && <h3>Audit</h3>}
      {audits.toReversed().map(({ run, place, output }) => (
        <Run
          key={place}
          run={run}
          name={runPurposes[run.purpose] ?? run.purpose}
          output={output}
          {...wording}
        />
      ))}
      {baseline && (
        <>
          <h3>Baseline</h3>
          <p className="muted">{describeBaseline(baseline)}</p>
          {baseline.run && (
            <Run run={baseline.run} name="On the base" output={baseline.report ?? undefined} {...wording} />
          )}
        </>
      )}
      <SideJobs task={task} show="ended" />
    </div>
  );
}
