import type { Change, Stamp } from "../api/events.ts";
import { askForBaseline } from "./checks.ts";
import type { Machine, TaskRecord } from "./record.ts";

export type Created = Extract<Change, { type: "created" }>;

export const nothingSpent: Machine["spent"] = {
  attempts: 0,
  identicalFailures: 0,
  raisedEffort: null,
  hasSeenLayout: false,
};

/** A task, from its first event. */
export function begin(event: Created & Stamp): TaskRecord {
  const lacksBase = Boolean(event.after);
  const { baseline, asked } = askForBaseline(event.settings, lacksBase ? null : event);
  return {
    id: event.taskId,
    project: event.project,
    prompt: event.prompt,
    state: "queued",
    parked: null,
    waiting: lacksBase ? { for: "task", until: null } : null,
    plan: null,
    approval: null,
    agent: { name: event.settings.agent, version: null, login: null, billing: "unknown" },
    attempts: 0,
    costUsd: null,
    base: event.base,
    after: event.after,
    backlog: event.backlog,
    merge: null,
    branch: null,
    commit: null,
    testRuns: [],
    baseline,
    audit: null,
    auditRuns: [],
    findings: [],
    proof: null,
    recheck: null,
    preview: null,
    verification: null,
    settings: event.settings,
    sources: event.sources,
    notices: event.notices,
    createdBy: event.by,
    createdAt: event.at,
    updatedAt: event.at,
    seq: event.seq,
    machine: {
      step: "plan",
      ticket: 1,
      lease: null,
      worker: null,
      interruption: null,
      conversation: null,
      notes: [],
      snapshot: null,
      lastFailure: null,
      spent: nothingSpent,
      checked: null,
      lacksBase,
      conflicts: [],
      isTakenOver: false,
      hasFailedRecheck: false,
      pushed: null,
      failedTrees: {},
      checks: { baseline: asked, proof: null, recheck: null, merge: null },
    },
  };
}
