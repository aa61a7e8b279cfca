import type { Task } from "@shonin/core/api/task";
import { showsTestRuns } from "@shonin/core/verification/receipt";
import { describeBaseline, runPurposes } from "@shonin/core/verification/verdict";
import { describeVerification } from "@shonin/core/verification/wording";
import type { ReactNode } from "react";
import { useLog } from "../log/use-log.tsx";
import { Run } from "./run.tsx";

export function TestsTab({ task }: { task: Task }): ReactNode {
  if (showsTestRuns(task)) return <Runs task={task} />;
  const why = task.verification
    ? describeVerification(task.verification).sentence
    : "There is no test command, so the server runs no tests on this task.";
  return <p className="card nothing">{why}</p>;
}

function Runs({
  task: { testRuns, auditRuns, baseline, settings, verification },
}: {
  task: Task;
}): ReactNode {
  const { testOutputs, auditOutputs, isLoading } = useLog();
  const putBack = auditRuns.filter(({ purpose }) => purpose === "base_tests");
  const own = testRuns.map((run, index) => ({ run, name: `Run ${index + 1}`, output: testOutputs[index] }));
  const audits = auditRuns.map((run, place) => ({ run, place, output: auditOutputs[putBack.indexOf(run)] }));
  return (
    <div className="stack task-runs" aria-busy={isLoading}>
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
          isLatest={index === 0}
          isVerdict={index === 0 && verification?.kind === "server"}
        />
      ))}
      {audits.length > 0 && <h3>Audit</h3>}
      {audits.toReversed().map(({ run, place, output }) => (
        <Run key={place} run={run} name={runPurposes[run.purpose] ?? run.purpose} output={output} />
      ))}
      {baseline && (
        <>
          <h3>Baseline</h3>
          <p className="muted">{describeBaseline(baseline)}</p>
          {baseline.run && (
            <Run run={baseline.run} name="On the base" output={baseline.report ?? undefined} />
          )}
        </>
      )}
    </div>
  );
}
