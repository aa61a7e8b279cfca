import { defaultSettings } from "../../project/settings.ts";
import { begin } from "../begin.ts";
import { decide } from "../decide.ts";
import { evolve } from "../evolve.ts";

const at = "2026-01-01T00:00:00.000Z";

/** A task in memory, with the events that made it and shorthands for what a worker would do. */
export function drive(settings = {}) {
  const created = {
    seq: 1,
    taskId: "t1",
    at,
    type: "created",
    project: "p1",
    prompt: "Fix the dates",
    by: "admin",
    base: { ref: "main", commit: "base" },
    settings: { ...defaultSettings, test: "npm test", baseline: false, ...settings },
    after: null,
    backlog: null,
    sources: {},
    notices: [],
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
    claim: () => driver.send({ type: "claim", ticket: driver.task.machine.ticket, worker: "w1" }),
    report: (command) => driver.send({ token: driver.task.machine.lease?.token, ...command }),
    plan: (hash = "h1") => driver.claim().report({ type: "propose_plan", text: `Plan ${hash}`, hash }),
    approved: () => driver.plan().person({ type: "approve", planHash: "h1" }),
    attempt: (tree, isEmpty = false) =>
      driver
        .claim()
        .report({ type: "record_snapshot", commit: `c-${tree}`, tree, isEmpty })
        .report({ type: "finish_attempt" }),
    tests: (signature, more = {}) => driver.claim().report(testReport(driver.task, signature, more)),
    deliver: () =>
      driver.claim().report({ type: "deliver", branch: "shonin/t1", commit: driver.task.commit }),
  };
  return driver;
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
