import type { Change, Stamp } from "../api/events.ts";
import type { AuditRun } from "../api/evidence.ts";
import { type Asked, askForBaseline, baselineKeys, type Check } from "./checks.ts";
import type { TaskRecord, Update } from "./record.ts";

/** What the server saw around the task's own test runs. None of it moves the task to another state. */
export function evidenceUpdate(task: TaskRecord, event: Change & Stamp): Update | null {
  const withRun = (run: AuditRun | null): AuditRun[] => (run ? [...task.auditRuns, run] : task.auditRuns);
  const { at } = event;
  switch (event.type) {
    case "baseline_finished":
      return { baseline: event.baseline, ...ask(task, "baseline", null) };
    case "audited": {
      const { audit, findings, proof } = event;
      return { audit, findings, proof, auditRuns: [...task.auditRuns, ...event.runs] };
    }
    case "previewed":
      return { preview: event.preview, findings: [...task.findings, ...event.findings] };
    case "findings_accepted":
      return { findings: task.findings.map((finding) => ({ ...finding, accepted: { by: event.by, at } })) };
    case "proof_finished":
      return { proof: event.proof, auditRuns: withRun(event.run), ...ask(task, "proof", null) };
    case "recheck_requested":
      return {
        recheck: { status: "pending", message: "A recheck is running.", by: event.by, at },
        ...ask(task, "recheck", { seq: event.seq, at }),
      };
    case "recheck_finished": {
      const { checks, hasFailedRecheck } = task.machine;
      return {
        recheck: task.recheck && { ...task.recheck, status: event.status, message: event.message, at },
        auditRuns: withRun(event.run),
        machine: {
          checks: { ...checks, recheck: null },
          hasFailedRecheck: event.status === "unable" ? hasFailedRecheck : event.status === "broken",
        },
      };
    }
    default:
      return null;
  }
}

/** The checks that an event calls for or calls off, given the task as the event left it. */
export function consequenceOf(task: TaskRecord, event: Change & Stamp): Update {
  switch (event.type) {
    case "settings_changed":
      return baselineKeys.some((key) => key in event.settings) ? renewBaseline(task, event) : {};
    case "replied": {
      const isInTheWay = task.baseline?.status === "unable" && task.machine.snapshot === null;
      return isInTheWay ? renewBaseline(task, event) : {};
    }
    case "base_fixed":
    case "rebased":
      return renewBaseline(task, event);
    case "done": {
      const wanted = (thing: { status: string } | null): Asked | null =>
        thing?.status === "pending" ? { seq: event.seq, at: event.at } : null;
      return {
        machine: { checks: { ...task.machine.checks, proof: wanted(task.proof), merge: wanted(task.merge) } },
      };
    }
    case "cancelled":
      return {
        ...ask(task, "baseline", null),
        ...(task.baseline?.status === "pending" && { baseline: null }),
      };
    default:
      return {};
  }
}

function ask({ machine }: TaskRecord, check: Check, asked: Asked | null): Update {
  return { machine: { checks: { ...machine.checks, [check]: asked } } };
}

function renewBaseline(task: TaskRecord, event: Stamp): Update {
  const { baseline, asked } = askForBaseline(task.settings, task.machine.lacksBase ? null : event);
  return { baseline, ...ask(task, "baseline", asked) };
}

/** Evidence belongs to one commit under one set of settings, as the verdict does. */
export function voidEvidence({ machine }: TaskRecord): Update {
  return {
    audit: null,
    findings: [],
    proof: null,
    recheck: null,
    preview: null,
    machine: {
      checks: { ...machine.checks, proof: null, recheck: null, merge: null },
      hasFailedRecheck: false,
    },
  };
}
