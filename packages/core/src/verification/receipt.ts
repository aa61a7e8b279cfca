import type { LifecycleEvent } from "../api/events.ts";
import type { Preview } from "../api/preview.ts";
import type { Intervention, Receipt } from "../api/receipt.ts";
import type { Task } from "../api/task.ts";
import { hideCredentials, hideLocalPaths } from "./receipt-privacy.ts";

/** What the server saw of a task, fit to be shown to people who cannot see the task. */
export function makeReceipt(task: Task, project: string, history: LifecycleEvent[] = []): Receipt {
  const { verification, plan, baseline, agent } = task;
  const hasRuns = showsTestRuns(task);
  const command = verification?.kind === "server" ? verification.command : task.settings.test;
  return withoutPrivateText<Receipt>({
    id: task.id,
    project,
    prompt: task.prompt,
    state: task.state,
    verification,
    plan: plan && { hash: plan.hash, revision: plan.revision },
    approval: task.approval,
    base: task.base,
    commit: task.commit,
    branch: task.branch,
    command: (hasRuns && command) || null,
    baseline: hasRuns && baseline ? { status: baseline.status, run: baseline.run } : null,
    testRuns: hasRuns ? task.testRuns : [],
    auditRuns: hasRuns ? task.auditRuns : [],
    audit: hasRuns ? task.audit : null,
    findings: task.findings.map((finding) =>
      finding.kind === "not_looked_at" ? { ...finding, message: headOf(finding.message) } : finding,
    ),
    proof: hasRuns ? task.proof : null,
    recheck: task.recheck,
    preview: task.preview ? withoutOutput(task.preview) : null,
    agent: { name: agent.name, version: agent.version, billing: agent.billing, lacks: agent.lacks },
    interventions: history.flatMap(interventionIn),
    attempts: task.attempts,
    costUsd: task.costUsd,
    equivalentUsd: task.equivalentUsd,
    createdBy: task.createdBy,
    createdAt: task.createdAt,
  });
}

/** No run of a self-checked or unknown task is shown: its exit code would read as the verdict. */
export function showsTestRuns({ verification, settings }: Pick<Task, "verification" | "settings">): boolean {
  return verification ? verification.kind === "server" : settings.test !== false;
}

/** A reply's words stay out: unlike a prompt, they were not written to be published. */
function interventionIn(event: LifecycleEvent): Intervention | [] {
  const { type, at } = event;
  if (type === "taken_over" || (type === "replied" && event.text)) return { type, by: event.by, at };
  if (type !== "rebased") return [];
  return { type, onto: event.base.commit, conflicts: event.conflicts?.paths ?? [], at };
}

function withoutOutput(preview: Preview): Preview {
  const { problem, baseProblem } = preview;
  return { ...preview, problem: problem && headOf(problem), baseProblem: baseProblem && headOf(baseProblem) };
}

/** After its first line, a preview's problem quotes what the command printed, which may hold secrets. */
function headOf(problem: string): string {
  return problem.replace(/\n.*/s, "");
}

/** A command keeps its paths, because it is the claim itself and a reader must be able to run it. */
function withoutPrivateText<Value>(value: Value): Value {
  const hide = (key: string, text: unknown): unknown => {
    if (typeof text !== "string") return text;
    return hideCredentials(key === "command" ? text : hideLocalPaths(text));
  };
  return JSON.parse(JSON.stringify(value, hide));
}
