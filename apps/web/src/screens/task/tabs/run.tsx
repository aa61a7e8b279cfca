import type { CheckRun } from "@shonin/core/api/checks";
import type { TestRun } from "@shonin/core/api/test-run";
import { formatSize } from "@shonin/core/project/units";
import { describeContainment } from "@shonin/core/run/containment";
import { inert } from "@shonin/core/text/clean";
import { hasNoNewFailure } from "@shonin/core/verification/known-failures";
import { describeCounts, describeOutcome } from "@shonin/core/verification/verdict";
import { type ReactNode, useState } from "react";
import { describeFailedChecks } from "../parts/failed-checks.ts";
import { Meter } from "../parts/meter.tsx";
import { TestNames } from "../parts/names.tsx";
import { Output } from "../parts/output.tsx";
import { Checks } from "./checks.tsx";

type Props = {
  run: TestRun;
  name: string;
  output?: string;
  checks?: CheckRun[];
  isLatest?: boolean;
  isVerdict?: boolean;
  maySayPassed: boolean;
};

/** Only the run that the verdict rests on is green: a finding or a reply can undo any other pass. */
export function Run({
  run,
  name,
  output,
  checks = [],
  isLatest = false,
  isVerdict = false,
  maySayPassed: mayTaskSayPassed,
}: Props): ReactNode {
  const { outcome, peakBytes, capBytes } = run;
  const [isOpen, setOpen] = useState(isLatest && outcome !== "passed");
  const failedChecks = describeFailedChecks(run, checks);
  const maySayPassed = mayTaskSayPassed && !failedChecks;
  const passTone = isVerdict && outcome === "passed" ? "verified" : "plain";
  return (
    <div className="card stack padded task-run">
      <div className="inline">
        <h4>{name}</h4>
        <span
          className="badge"
          data-tone={failedChecks ? "attention" : hasNoNewFailure(run) ? passTone : "danger"}
        >
          {failedChecks ? "check failed" : describeOutcome(run, maySayPassed)}
        </span>
        <span>{describeCounts(run, maySayPassed)}</span>
        <span className="muted">
          <code>{inert(run.command)}</code> on <code>{run.commit.slice(0, 7)}</code>
        </span>
      </div>
      <p>{inert(failedChecks ?? run.summary)}</p>
      <TestNames label="Failing tests" names={run.failedTests} />
      <div className="inline muted measures">
        <span className="inline">
          Peak memory {peakBytes === null ? "unknown, cap" : `${formatSize(peakBytes)} of`}{" "}
          {formatSize(capBytes)}
          {peakBytes !== null && (
            <Meter label="Peak memory against the cap" value={peakBytes} max={capBytes} />
          )}
        </span>
        <span>{describeContainment({ backend: run.containment, isIsolated: run.isIsolated })}</span>
      </div>
      {output && (
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary className="muted">Output</summary>
          {isOpen && <Output text={output} opensAt={outcome === "failed" ? "failure" : "end"} />}
        </details>
      )}
      <Checks checks={checks} isLatest={isLatest} maySayPassed={maySayPassed} />
    </div>
  );
}
