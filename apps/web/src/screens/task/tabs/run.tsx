import type { TestRun } from "@shonin/core/api/test-run";
import { formatSize } from "@shonin/core/project/units";
import { describeContainment } from "@shonin/core/run/containment";
import { inert } from "@shonin/core/text/clean";
import { describeCounts } from "@shonin/core/verification/verdict";
import { type ReactNode, useState } from "react";
import { Meter } from "../parts/meter.tsx";
import { TestNames } from "../parts/names.tsx";
import { Output } from "../parts/output.tsx";

type Props = { run: TestRun; name: string; output?: string; isLatest?: boolean; isVerdict?: boolean };

/** Only the run that the verdict rests on is green: a finding or a reply can undo any other pass. */
export function Run({ run, name, output, isLatest = false, isVerdict = false }: Props): ReactNode {
  const { outcome, peakBytes, capBytes } = run;
  const [isOpen, setOpen] = useState(isLatest && outcome !== "passed");
  const passTone = isVerdict ? "verified" : "plain";
  return (
    <div className="card stack padded task-run">
      <div className="inline">
        <h4>{name}</h4>
        <span className="badge" data-tone={outcome === "passed" ? passTone : "danger"}>
          {outcome.replaceAll("_", " ")}
        </span>
        <span>{describeCounts(run.counts)}</span>
        <span className="muted">
          <code>{inert(run.command)}</code> on <code>{run.commit.slice(0, 7)}</code>
        </span>
      </div>
      <p>{inert(run.summary)}</p>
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
          {isOpen && <Output text={output} fromEnd />}
        </details>
      )}
    </div>
  );
}
