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
  const { baseline, asked } = askForBaseline(event.settings, event);
  return {
    id: event.taskId,
    project: event.project,
    prompt: event.prompt,
    state: "queued",
    parked: null,
    waiting: null,
    plan: null,
    approval: null,
    agent: { name: event.settings.agent, version: null, login: null, billing: "unknown" },
    attempts: 0,
    costUsd: null,
    base: event.base,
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
      pushed: null,
      failedTrees: {},
      checks: { baseline: asked, proof: null, recheck: null },
    },
  };
}
