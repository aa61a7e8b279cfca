import type { Change } from "../api/events.ts";
import type { Finding } from "../api/evidence.ts";
import type { Preview } from "../api/preview.ts";
import type { Verification } from "../api/task.ts";
import { findLeftOut } from "../verification/findings.ts";
import { previewFindings } from "../verification/layout.ts";
import type { TaskRecord } from "./record.ts";
import { acceptanceOf } from "./results.ts";

export type Checked = { verification: Verification; findings: Finding[]; preview: Preview | null };

/** Once the work is checked: show the agent its pictures, ask a person, or deliver. A preview never changes the verdict. */
export function conclude(task: TaskRecord, { verification, findings, preview }: Checked): Change[] {
  const { settings, leftOut, machine } = task;
  const isGated = settings.preview !== false && settings.preview.gate === true;
  const seen = preview ? previewFindings(preview, isGated) : [];
  const previewed: Change[] = preview ? [{ type: "previewed", preview, findings: seen }] : [];

  // Where the base could not be looked at either, the trouble is not the agent's.
  const isTheChange =
    preview &&
    (preview.problem === null
      ? seen.some((each) => acceptanceOf(task, each) === null)
      : preview.baseProblem === null);
  const mayTryAgain = !machine.spent.hasSeenLayout && machine.spent.attempts < settings.maxAttempts;
  if (isTheChange && mayTryAgain) return [...previewed, { type: "layout_handed_back" }];

  const lacking = findLeftOut(leftOut);
  const added: Change[] = lacking ? [{ type: "finding_added", finding: lacking }] : [];
  const obstacles = [...findings, ...(lacking ? [lacking] : []), ...(isGated ? seen : [])].filter(
    (finding) => acceptanceOf(task, finding) === null,
  );
  if (obstacles.length === 0) return [...added, ...previewed, { type: "checked", verification }];
  const message = obstacles.map((finding) => finding.message).join("\n");
  return [...added, ...previewed, { type: "parked", reason: "evidence", message }];
}
