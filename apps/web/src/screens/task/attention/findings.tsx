import type { Finding } from "@shonin/core/api/evidence";
import { inert } from "@shonin/core/text/clean";
import { findingTitle } from "@shonin/core/verification/verdict";
import type { ReactNode } from "react";
import { TestNames } from "../parts/names.tsx";
import { Patch } from "../parts/patch.tsx";

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  return findings.map((finding, index) => (
    <div key={index} className="stack">
      <div>
        <h3 className="amber">{findingTitle(finding)}</h3>
        <p>{finding.message}</p>
      </div>
      <TestNames label="Tests concerned" names={finding.tests} />
      {finding.hunks.map(({ path, patch }) => (
        <details key={path} className="card task-file" open>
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
