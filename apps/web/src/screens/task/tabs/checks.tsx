import type { CheckRun } from "@shonin/core/api/checks";
import { inert } from "@shonin/core/text/clean";
import { describeCheckStatus } from "@shonin/core/verification/named-checks";
import { type ReactNode, useState } from "react";
import { checkKey } from "../log/fold.ts";
import { useLog } from "../log/use-log.tsx";
import { Output } from "../parts/output.tsx";

type Shared = { isLatest: boolean; maySayPassed: boolean };

const tones: Record<CheckRun["status"], string> = {
  passed: "plain",
  failed: "danger",
  fails_on_base: "attention",
  could_not_run: "attention",
};

/** The named checks that followed a run of the tests. */
export function Checks({ checks, ...shared }: Shared & { checks: CheckRun[] }): ReactNode {
  if (checks.length === 0) return null;
  return (
    <ul className="task-list" aria-label="Checks">
      {checks.map((check) => (
        <Check key={check.name} check={check} {...shared} />
      ))}
    </ul>
  );
}

function Check({ check, isLatest, maySayPassed }: Shared & { check: CheckRun }): ReactNode {
  const { name, status, command, summary } = check;
  const output = useLog().checkOutputs[checkKey(check)];
  const [isOpen, setOpen] = useState(isLatest && status === "failed");
  return (
    <li>
      <div className="inline">
        <b>{inert(name)}</b>
        <span className="badge" data-tone={tones[status]}>
          {describeCheckStatus(check, maySayPassed)}
        </span>
        <code className="muted">{inert(command)}</code>
      </div>
      {status === "could_not_run" && <p>{inert(summary)}</p>}
      {status !== "passed" && output && (
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary className="muted">Output of {inert(name)}</summary>
          {isOpen && <Output text={output} opensAt="end" />}
        </details>
      )}
    </li>
  );
}
