import type { Finding } from "@shonin/core/api/evidence";
import { inert } from "@shonin/core/text/clean";
import { findingTitle } from "@shonin/core/verification/verdict";
import type { ReactNode } from "react";
import { TestNames } from "../parts/names.tsx";
import { Patch } from "../parts/patch.tsx";

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  return byKind(findings).map(([kind, alike]) => (
    <div key={kind} className="stack">
      <div>
        <h3 className="amber">{findingTitle({ kind })}</h3>
        {alike.map(({ message }, index) => (
          <p key={index} className="verbatim">
            {inert(message)}
          </p>
        ))}
      </div>
      <TestNames label="Tests concerned" names={[...new Set(alike.flatMap(({ tests }) => tests))]} />
      {alike
        .flatMap(({ hunks }) => hunks)
        .map(({ path, patch }, index) => (
          <details key={index} className="card task-file" open>
            <summary>
              <code>{inert(path)}</code>
              {/^deleted file/m.test(patch) && <span className="muted">deleted</span>}
            </summary>
            <Patch text={patch} />
          </details>
        ))}
    </div>
  ));
}

/** A defect of the layout is found once at each viewport, and needs only one heading. */
function byKind(findings: Finding[]): [string, Finding[]][] {
  const kinds = new Set(findings.map(({ kind }) => kind));
  return [...kinds].map((kind) => [kind, findings.filter((finding) => finding.kind === kind)]);
}
