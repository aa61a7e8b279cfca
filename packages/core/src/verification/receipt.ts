import type { LifecycleEvent } from "../api/events.ts";
import type { Preview } from "../api/preview.ts";
import type { Receipt } from "../api/receipt.ts";
import type { Task } from "../api/task.ts";
import type { TestRun } from "../api/test-run.ts";
import { listInterventions } from "./interventions.ts";
import { shownRuns, showsTestRuns } from "./read.ts";
import { withoutPrivateText } from "./receipt-privacy.ts";

/** What the server saw of a task, fit to be shown to people who cannot see it. Paths in `localFolders` are hidden. */
export function makeReceipt(
  task: Task,
  project: string,
  history: LifecycleEvent[] = [],
  localFolders: string[] = [],
): Receipt {
  const { verification, plan, baseline, agent } = task;
  const hasRuns = showsTestRuns(task);
  const command = verification && "command" in verification ? verification.command : task.settings.test;
  return withoutPrivateText<Receipt>(localFolders, {
    id: task.id,
    project,
    prompt: task.prompt,
    state: task.state,
    verification,
    plan: plan?.by === undefined ? plan && { hash: plan.hash, revision: plan.revision } : plan,
    approval: task.approval,
    base: task.base,
    after: task.after,
    copies: copiesOf(task),
    commit: task.commit,
    branch: task.branch,
    summary: task.summary,
    conflicts: task.conflicts,
    command: (hasRuns && command) || null,
    baseline: hasRuns && baseline ? { status: baseline.status, run: baseline.run } : null,
    earlierBaselines: earlierBaselines(hasRuns ? baseline?.run : null, history),
    testRuns: shownRuns(task, task.testRuns),
    auditRuns: shownRuns(task, task.auditRuns),
    audit: hasRuns ? task.audit : null,
    findings: task.findings.map((finding) =>
      ["not_looked_at", "could_not_run"].includes(finding.kind)
        ? { ...finding, message: headOf(finding.message) }
        : finding,
    ),
    proof: hasRuns ? task.proof : null,
    checks: hasRuns ? task.checks : task.checks.filter(({ status }) => status !== "passed"),
    mutation: task.mutation,
    review: task.review && { ...task.review, problem: task.review.problem && headOf(task.review.problem) },
    recheck: task.recheck,
    preview: task.preview ? withoutOutput(task.preview) : null,
    agent: { name: agent.name, version: agent.version, billing: agent.billing, lacks: agent.lacks },
    interventions: listInterventions(history),
    attempts: task.attempts,
    costUsd: task.costUsd,
    equivalentUsd: task.equivalentUsd,
    tokens: task.tokens,
    createdBy: task.createdBy,
    createdAt: task.createdAt,
  });
}

function earlierBaselines(shown: TestRun | null | undefined, history: LifecycleEvent[]): TestRun[] {
  const keyOf = ({ commit, command }: TestRun): string => `${commit} ${command}`;
  const runs = history.flatMap((event) => (event.type === "baseline_finished" && event.baseline.run) || []);
  const latest = new Map(runs.map((run) => [keyOf(run), run]));
  if (shown) latest.delete(keyOf(shown));
  return [...latest.values()].filter(({ outcome }) => outcome !== "passed");
}

function copiesOf({ commit, merge, signed }: Task): Receipt["copies"] {
  const merged = merge?.commit ?? commit;
  return [
    ...(signed?.tested === commit && signed.commit !== merged
      ? [{ purpose: "signed", commit: signed.commit } as const]
      : []),
    ...(merged !== null && merged !== commit ? [{ purpose: "merged", commit: merged } as const] : []),
  ];
}

function withoutOutput(preview: Preview): Preview {
  const { problem, baseProblem } = preview;
  return { ...preview, problem: problem && headOf(problem), baseProblem: baseProblem && headOf(baseProblem) };
}

/** After its first line, a problem quotes what the command printed, which may hold secrets. */
function headOf(problem: string): string {
  return problem.replace(/\n.*/s, "");
}
