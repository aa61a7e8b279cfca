import type { Mutant, Mutation } from "@shonin/core/api/checks";
import type { Audit } from "@shonin/core/api/evidence";
import { inert } from "@shonin/core/text/clean";
import { describeMutation } from "@shonin/core/verification/mutation";
import type { ReactNode } from "react";

const outcomes: Record<Mutant["outcome"], string> = {
  noticed: "noticed",
  survived: "missed",
  not_built: "did not build",
};
const progress: Record<Mutation["status"], string> = {
  pending: "Small changes to the new lines are being tried against the tests.",
  finished: "No small change to the new lines could be tried.",
  unable: "The mutation could not finish.",
};

export function Mutants({ mutation }: { mutation: Mutation | null }): ReactNode {
  if (!mutation) return null;
  const { status, mutants } = mutation;
  const score = describeMutation(mutation)?.text;
  return (
    <>
      <h3>Mutation</h3>
      <p className="muted" role="status">
        {score && inert(score)} {(!score || status === "unable") && progress[status]}
      </p>
      {mutants.length > 0 && (
        <ul className="card task-list" aria-label="Small changes">
          {mutants.map(({ path, line, mutated, outcome }, index) => (
            <Line key={index} path={path} line={line} text={mutated}>
              <span className="badge" data-tone={outcome === "survived" ? "attention" : "plain"}>
                {outcomes[outcome]}
              </span>
            </Line>
          ))}
        </ul>
      )}
    </>
  );
}

export function Suppressions({ audit }: { audit: Audit | null }): ReactNode {
  if (!audit?.suppressions?.length) return null;
  return (
    <>
      <h3>New comments that silence a check</h3>
      <ul className="card task-list">
        {audit.suppressions.map((suppression, index) => (
          <Line key={index} {...suppression} />
        ))}
      </ul>
    </>
  );
}

type LineProps = { path: string; line: number; text: string; children?: ReactNode };

function Line({ path, line, text, children }: LineProps): ReactNode {
  return (
    <li className="inline">
      {children}
      <code className="muted">
        {inert(path)}:{line}
      </code>
      <code>{inert(text.trim()) || "(nothing)"}</code>
    </li>
  );
}
