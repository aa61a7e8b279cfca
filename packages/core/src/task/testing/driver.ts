import { defaultSettings } from "../../project/settings.ts";
import { begin } from "../begin.ts";
import { decide } from "../decide.ts";
import { evolve } from "../evolve.ts";
import { wantedJobs } from "../jobs.ts";

const at = "2026-01-01T00:00:00.000Z";

/** A task in memory, with the events that made it and shorthands for what a worker would do. */
export function drive(settings = {}, more = {}) {
  const created = {
    seq: 1,
    taskId: "t1",
    at,
    type: "created",
    project: "p1",
    prompt: "Fix the dates",
    by: "admin",
    base: { ref: "main", commit: "base" },
    settings: { ...defaultSettings, test: "npm test", baseline: false, mutation: false, ...settings },
    after: null,
    author: null,
    backlog: null,
    sources: {},
    notices: [],
    kind: "change",
    attachments: [],
    answerOf: null,
    mayInvestigate: false,
    ...more,
  };
  const driver = {
    task: begin(created),
    events: [created],
    send(command) {
      for (const change of decide(driver.task, command)) {
        const event = { seq: driver.events.length + 1, taskId: "t1", at, ...change };
        driver.events.push(event);
        driver.task = evolve(driver.task, event);
      }
      return driver;
    },
    person: (command) => driver.send({ by: "admin", ...command }),
    step: () => ({ kind: driver.task.machine.step, ticket: driver.task.machine.ticket }),
    wanted: () => wantedJobs(driver.task).map(({ kind }) => kind),
    job: (kind) => wantedJobs(driver.task).find((job) => job.kind === kind) ?? { kind, ticket: -1 },
    claim: () => driver.send({ type: "claim", job: driver.step(), worker: "w1" }),
    report: (command) => driver.send({ job: driver.step(), ...command }),
    record: (kind, ...changes) => driver.send({ type: "record", job: driver.job(kind), changes }),
    plan: (hash = "h1") => driver.claim().report({ type: "propose_plan", text: `Plan ${hash}`, hash }),
    approved: () => driver.plan().person({ type: "approve", planHash: "h1" }),
    attempt: (tree, isEmpty = false) =>
      driver
        .claim()
        .report({ type: "record_snapshot", commit: `c-${tree}`, tree, isEmpty, message: "Fix them" })
        .report({ type: "finish_attempt" }),
    tests: (signature, more = {}) => driver.claim().report(testReport(driver.task, signature, more)),
    read: () => driver.report({ type: "mark_read", ids: driver.task.messages.map(({ id }) => id) }),
    deliver: () =>
      driver.claim().report({ type: "deliver", branch: "shonin/t1", commit: driver.task.commit }),
  };
  return driver;
}

/** What a conversation that goes on is told. */
export function briefing({ machine }) {
  return { handover: null, notes: machine.notes.filter(({ isNew }) => isNew), canInvestigate: false };
}

/** A null signature is a pass. */
export function testReport(task, signature, more = {}) {
  const [outcome, exitCode] = signature === null ? ["passed", 0] : ["failed", 1];
  return {
    type: signature === null ? "report_pass" : "report_failure",
    run: {
      commit: task.commit,
      command: task.settings.test,
      outcome,
      exitCode,
      peakBytes: null,
      containment: "watchdog",
      isIsolated: true,
      capBytes: 1024,
      durationMs: 1,
      summary: "They ended.",
      counts: null,
      failedTests: [],
      ...more,
    },
    failure: signature === null ? null : { signature, report: `Failure ${signature}` },
    checks: [],
    setupProblem: null,
    preview: null,
    audited: {
      audit: {
        commit: task.commit,
        testEdits: "none",
        comparedWithBaseline: false,
        holdout: "none",
        editedSettings: [],
      },
      runs: [],
      findings: [],
      proof: { status: "pending", failed: null },
    },
  };
}
