import { accountKey } from "../accounts/key.ts";
import type { Mutation } from "../api/checks.ts";
import type { Comment, LineComment } from "../api/collaboration.ts";
import type { Change, Stamp } from "../api/events.ts";
import type { AuditRun } from "../api/evidence.ts";
import { patchSettings } from "../project/resolve.ts";
import type { Settings } from "../project/settings.ts";
import { hasNoNewFailure } from "../verification/known-failures.ts";
import { readVerification } from "../verification/read.ts";
import { nothingSpent } from "./begin.ts";
import { awaitsTask } from "./chain.ts";
import { equivalentPart } from "./cost.ts";
import { onBranch, rememberDelivery, restoreDelivery } from "./delivery.ts";
import { distinctDenials } from "./denials.ts";
import { awaitedKind, wasCutShort } from "./jobs.ts";
import { countIdenticalFailures, isWorthRetrying } from "./loop.ts";
import { mergeAfterReply } from "./merge.ts";
import {
  allowedNotes,
  attachedNote,
  commentsNote,
  hasUnheardReply,
  heard,
  layoutNotes,
  rebaseNote,
  replyNotes,
  takenInNote,
} from "./notes.ts";
import { applyUpdate, type Machine, type Note, type TaskRecord, type Update } from "./record.ts";
import { accept, lastingAcceptances, presentResults, resultOf, testRunKeys, withResults } from "./results.ts";
import { wantsReview } from "./review.ts";
import { goBackTo, keepBookmark } from "./rewind.ts";
import { isUnsecondedAfter } from "./second-person.ts";
import { agentSteps, isSettled, type Step, stateDuring } from "./states.ts";
import { presentSummary, withOpenConflict } from "./summary.ts";

type Event = Change & Stamp;
type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

/** The task after one more event. */
export function evolve(task: TaskRecord, event: Event): TaskRecord {
  let next = applyUpdate(task, updateFor(task, event));
  const notes = next.machine.notes.map((note) => (note.seq ? note : { ...note, seq: event.seq }));
  next = applyUpdate(next, { machine: { notes } });
  next = applyUpdate(next, rememberDelivery(task, next, event));
  next = applyUpdate(next, keepBookmark(next, event));
  next = applyUpdate(next, { ...presentResults(next), ...presentSummary(next) });
  const pausingFor = isSettled(next.state) ? null : next.machine.pausingFor;
  const isStuck = next.parked?.reason === "stalled" || next.parked?.reason === "no_change";
  const bases = [...next.machine.bases.filter((commit) => commit !== next.base.commit), next.base.commit];
  return applyUpdate(next, {
    failureReport: (isStuck && next.machine.lastFailure?.report) || null,
    isPausing: pausingFor !== null,
    waiting: waitingOf(next),
    isUnseconded: isUnsecondedAfter(task, event),
    updatedAt: event.at,
    seq: event.seq,
    machine: { bases, pausingFor },
  });
}

function updateFor(task: TaskRecord, event: Event): Update {
  const { machine } = task;
  const { conversation, notes, spent } = machine;
  const { at, seq } = event;
  const withRun = (run: AuditRun | null): AuditRun[] => (run ? [...task.auditRuns, run] : task.auditRuns);
  const withComments = (added: LineComment[], by: string, isOpinion: boolean): Comment[] => [
    ...task.comments,
    ...added.map((each, index) => ({ ...each, id: `${seq}-${index}`, isOpinion, by, at })),
  ];
  const mutation = (more: Partial<Mutation>): Update => {
    const detail = { status: "pending", mutants: [], ...task.mutation, ...more } satisfies Mutation;
    return { machine: withResults(task, { name: "mutation", detail }) };
  };

  switch (event.type) {
    case "created":
      return {};
    case "base_fixed":
      return {
        base: event.base,
        after: event.after,
        machine: { lacksBase: event.isWaiting, baseRound: seq },
      };

    // A step and its worker.
    case "step_started":
      return {
        state: stateDuring[event.step],
        waiting: null,
        machine: { isRunning: true, worker: event.worker },
      };
    case "step_released":
      return {
        waiting: null,
        machine: { isRunning: false, interruption: machine.interruption ?? "released" },
      };
    case "step_lost":
      return { waiting: null, machine: { isRunning: false, interruption: "lost" } };
    case "worker_left":
      return { machine: { worker: null } };
    case "waiting_began":
      return beginWaiting(task, event);
    case "waiting_ended":
      return { waiting: null };
    case "prepared":
      return { machine: { isPrepared: true } };

    // The agent's turn.
    case "agent_started": {
      const costUsd = machine.conversationCosts[event.forkOf ?? ""] ?? 0;
      const fresh = { id: event.conversation, costUsd, worker: machine.worker };
      const isSame = conversation?.id === event.conversation;
      const sent = notes.map((note) => ({ ...note, wasSent: true }));
      return { agent: event.agent, machine: { conversation: isSame ? conversation : fresh, notes: sent } };
    }
    case "conversation_named":
      return { machine: { conversation: conversation && { ...conversation, id: event.conversation } } };
    case "conversation_marked":
      return { machine: { conversation: conversation && { ...conversation, point: event.point } } };
    case "cost_reported": {
      const { conversationCostUsd: costUsd } = event;
      const added =
        (event.payer ?? task.agent).billing === "subscription" ? event.costUsd - (task.costUsd ?? 0) : 0;
      return {
        costUsd: event.costUsd,
        equivalentUsd: equivalentPart(task) + added,
        machine: {
          conversation: conversation && { ...conversation, costUsd },
          conversationCosts: {
            ...machine.conversationCosts,
            ...(conversation && { [conversation.id]: costUsd }),
          },
        },
      };
    }
    case "tokens_reported":
      return {
        tokens: event.tokens,
        machine: { conversation: conversation && { ...conversation, tokens: event.conversationTokens } },
      };
    case "calls_denied":
      return { denials: distinctDenials([...task.denials, ...event.denials]) };
    case "messages_read":
      return {
        messages: task.messages.map((each) =>
          event.ids.includes(each.id) ? { ...each, status: "read" } : each,
        ),
      };
    case "answered":
      return { state: "done", answer: event.text, machine: { isRunning: false, ...heard(task) } };
    case "work_summarised":
      return { machine: { summary: event.text, ...withOpenConflict(machine, { summary: event.text }) } };
    case "plan_proposed":
      return {
        state: "awaiting_approval",
        plan: event.plan,
        machine: { isRunning: false, ...heard(task) },
      };
    case "snapshot_taken": {
      const { commit, tree, isEmpty, message } = event;
      const snapshot = { commit, tree, isEmpty };
      const acceptances = lastingAcceptances(machine, machine.resolutions.at(-1)?.resolvedIn === null);
      return { commit, commitMessage: message, machine: { snapshot, acceptances } };
    }
    case "files_left_out":
      return { leftOut: event.leftOut };
    case "message_refused": {
      const told = heard(task);
      return queue(task, machine.step, {
        ...told,
        notes: [...told.notes, { kind: "message", text: event.report, isNew: true }],
        spent: { ...spent, refusedMessages: spent.refusedMessages + 1 },
        isTakenOver: false,
      });
    }
    case "implemented":
      return {
        attempts: event.attempt,
        ...queue(task, checkingStep(task.settings), {
          ...heard(task),
          spent: { ...spent, attempts: spent.attempts + 1, refusedMessages: 0 },
          ...withOpenConflict(machine, { resolvedIn: task.commit }),
          acceptedMessage: task.commitMessage,
          isTakenOver: false,
        }),
      };

    // What the server saw.
    case "baseline_finished":
      return { machine: withResults(task, { name: "baseline", detail: event.baseline }) };
    case "tests_finished":
      return finishTests(task, event);
    case "audited":
      return {
        auditRuns: [...task.auditRuns, ...event.runs],
        machine: withResults(
          task,
          { name: "audit", detail: event.audit, findings: event.findings },
          { name: "proof", detail: event.proof },
          ...(event.wantsMutation
            ? [{ name: "mutation" as const, detail: { status: "pending" as const, mutants: [] } }]
            : []),
        ),
      };
    case "finding_added": {
      const findings = [...(resultOf(task, "contents")?.findings ?? []), event.finding];
      return { machine: withResults(task, { name: "contents", detail: null, findings }) };
    }
    case "previewed":
      return {
        machine: withResults(task, { name: "preview", detail: event.preview, findings: event.findings }),
      };
    case "proof_finished":
      return {
        auditRuns: withRun(event.run),
        machine: withResults(task, { name: "proof", detail: event.proof }),
      };
    case "mutant_tried":
      return mutation({ mutants: [...(task.mutation?.mutants ?? []), event.mutant] });
    case "mutation_finished":
      return mutation({ status: event.status });
    case "recheck_requested": {
      const latest = { status: "pending", message: "A recheck is running.", by: event.by, at } as const;
      const isBroken = resultOf(task, "recheck")?.detail.isBroken ?? false;
      return { machine: withResults(task, { name: "recheck", detail: { latest, isBroken } }) };
    }
    case "recheck_finished": {
      const before = resultOf(task, "recheck")?.detail;
      const stillFails = event.status === "unable" && before?.isBroken;
      const status = stillFails ? "broken" : event.status;
      const message = stillFails
        ? `${event.message}\nThe recheck before it failed, and that stands.`
        : event.message;
      const isBroken = status === "broken";
      const latest = { by: before?.latest.by ?? "", status, message, at };
      const failed = event.status === "broken" && {
        [machine.snapshot?.tree ?? ""]: event.run?.failedTests ?? [],
      };
      return {
        auditRuns: withRun(event.run),
        waiting: null,
        machine: {
          ...withResults(task, { name: "recheck", detail: { latest, isBroken } }),
          failedTrees: { ...machine.failedTrees, ...failed },
        },
      };
    }

    // What follows from that.
    case "effort_raised":
      return { machine: { spent: { ...spent, raisedEffort: event.effort } } };
    case "handed_back":
      return queue(task, "implement");
    case "turn_added":
      return queue(task, agentStep(task), {
        ...(agentSteps.includes(machine.step) && heard(task)),
        spent: nothingSpent,
      });
    case "branch_pushed":
      return { machine: { pushed: event.branch, branches: onBranch(task, event.branch, event.commit) } };
    case "layout_handed_back":
      return queue(task, "implement", {
        notes: [...notes, ...layoutNotes(task)],
        spent: { ...spent, hasSeenLayout: true },
      });
    case "checked":
      return queue(task, wantsReview(task) ? "review" : "deliver", {
        ...withResults(task, { name: "verdict", detail: event.verification }),
        isTakenOver: false,
      });
    case "reviewed":
      return {
        ...queue(task, "deliver", { reviewedAttempt: task.attempts }),
        review: event.review,
        comments: withComments(event.comments, event.review.reviewer, true),
      };
    case "review_handed_back": {
      const remarks = task.comments.slice(-(task.review?.remarks ?? 0));
      const note = commentsNote(remarks, task.commit, "review");
      return queue(task, "implement", { notes: [...notes, note], hasAnsweredReview: true });
    }
    case "done": {
      const { branch, commit } = event;
      return {
        state: "done",
        branch,
        commit,
        verification: readVerification(event.verification, commit, task.testRuns),
        machine: { isRunning: false, pushed: branch, branches: onBranch(task, branch, commit) },
      };
    }
    case "parked": {
      const hasAnswered = event.reason === "question" || event.reason === "blocked";
      return {
        state: "needs_human",
        parked: { id: String(seq), reason: event.reason, message: event.message },
        machine: { isRunning: false, isTakenOver: false, ...(hasAnswered && heard(task)) },
      };
    }

    // A person's decisions.
    case "plan_sent_back":
      return leaveGate(task, "plan", { kind: "revision", text: event.note, isNew: true });
    case "plan_approved": {
      const { hash, by, note } = event;
      return {
        ...leaveGate(task, "implement", note ? { kind: "approval", text: note, isNew: true } : null),
        approval: { hash, by, at, ...(note && { note }) },
      };
    }
    case "files_attached":
      return {
        attachments: [...task.attachments, ...event.files],
        machine: { notes: [...notes, attachedNote(event.files)] },
      };
    case "lines_commented":
      return {
        comments: withComments(event.comments, event.by, false),
        machine: { notes: [...notes, commentsNote(event.comments, task.commit, "comments")] },
      };
    case "message_sent": {
      const { text, arrives, by } = event;
      return {
        messages: [...task.messages, { id: seq, text, status: "queued", arrives, by, at }],
        merge: mergeAfterReply(task, event),
        machine: { notes: [...notes, { kind: "said", text, isNew: true }] },
      };
    }
    case "pause_requested":
      return { machine: { pausingFor: event.by } };
    case "rewound":
      return rewind(task, event);
    case "settings_changed":
      return changeSettings(task, event);
    case "replied":
      return resume(task, event);
    case "findings_accepted":
      return { machine: { acceptances: accept(task, { by: event.by, at }) } };
    case "taken_over":
      return { machine: { isTakenOver: true } };
    case "cancelled":
      return { state: "cancelled", merge: null, parked: null, machine: { isRunning: false } };

    // Once it is done.
    case "delivery_restored":
      return restoreDelivery(task);
    case "commit_signed": {
      const { commit, tested, message, by } = event;
      const branches = onBranch(task, task.branch, commit);
      return { signed: { commit, tested, message, by }, machine: { branches } };
    }
    case "pull_request_opened":
      return { pullRequest: { url: event.url, branch: event.branch, commit: event.commit } };
    case "merge_requested": {
      const { target, allowSelfChecked, allowKnownFailures, commitMessage, mustBeSigned, by } = event;
      const terms = { target, allowSelfChecked, allowKnownFailures, commitMessage, mustBeSigned, by, at };
      const message = `Merging into ${target}.`;
      return { merge: { ...terms, status: "pending", needsSignature: false, commit: null, message } };
    }
    case "merge_finished": {
      const { status, message, commit = null, needsSignature = false } = event;
      const commitMessage = event.commitMessage ?? task.merge?.commitMessage ?? null;
      const outcome = { status, message, commit, commitMessage, needsSignature, at };
      return { merge: task.merge && { ...task.merge, ...outcome } };
    }
    case "settings_adopted": {
      const settings = { ...task.settings, ...event.settings };
      const more = { failedTrees: {}, settingsCommit: event.commit };
      return { ...checkAgain(task, event, checkingStep(settings), more), settings, sources: event.sources };
    }
    case "rebased": {
      const { base, commit, tree, conflicts, parents = null } = event;
      const next = checkAgain(task, event, conflicts ? "implement" : checkingStep(task.settings), {
        snapshot: { commit, tree, isEmpty: false },
        parents,
        conflicts: conflicts?.paths ?? [],
        resolutions: [
          ...machine.resolutions,
          ...(conflicts
            ? [{ onto: base.ref, paths: conflicts.paths, commit, resolvedIn: null, summary: null }]
            : []),
        ],
        notes: [...notes, rebaseNote(base.ref, conflicts?.report)],
      });
      return { ...next, base, commit };
    }
    case "commits_taken_in": {
      const { branch, tip, base, commit, tree, commits } = event;
      const next = checkAgain(task, event, checkingStep(task.settings), {
        acceptances: lastingAcceptances(machine, false),
        snapshot: { commit, tree, isEmpty: false },
        parents: [commit],
        branches: onBranch(task, branch, tip),
        notes: [...notes, takenInNote(commits)],
      });
      return { ...next, base, commit };
    }
  }
}

/** Any step before the review begins a new round, so the results of the last one stop counting. */
function queue({ machine }: TaskRecord, step: Step, more: Partial<Machine> = {}): Update {
  const ticket = machine.ticket + 1;
  const round = step === "deliver" || step === "review" ? machine.round : ticket;
  return {
    state: stateDuring[step],
    parked: null,
    waiting: null,
    verification: null,
    branch: null,
    answer: null,
    machine: { step, ticket, round, isRunning: false, interruption: null, outages: 0, ...more },
  };
}

/** The base or the settings have changed under a done task. */
function checkAgain(task: TaskRecord, { seq }: Stamp, step: Step, more: Partial<Machine>): Update {
  return queue(task, step, { lastFailure: null, spent: nothingSpent, baseRound: seq, ...more });
}

function checkingStep(settings: Settings): Step {
  return settings.test === false ? "self_check" : "verify";
}

function agentStep({ approval, kind }: TaskRecord): Step {
  return approval ? "implement" : kind === "question" ? "answer" : "plan";
}

function leaveGate(task: TaskRecord, step: Step, note: Note | null): Update {
  const notes = [...task.machine.notes, ...allowedNotes(task), ...(note ? [note] : [])];
  return { ...queue(task, step, { notes }), denials: [] };
}

/** With no words, the snapshot is tested as it is, unless it holds the markers of a conflict. */
function rewind(task: TaskRecord, { commit, text, seq }: EventOf<"rewound">): Update {
  const back = goBackTo(task, commit);
  const then = applyUpdate(task, back);
  const notes: Note[] = [...then.machine.notes];
  if (text !== null) notes.push({ kind: "reply", text, isNew: true });
  const isAgents = text !== null || then.machine.resolutions.at(-1)?.resolvedIn === null;
  const next = queue(task, isAgents ? "implement" : checkingStep(task.settings), {
    ...back.machine,
    notes,
    spent: nothingSpent,
    acceptances: lastingAcceptances(task.machine, false),
    ...(then.base.commit !== task.base.commit && { baseRound: seq }),
  });
  // Whoever asked for a merge did not ask for this commit.
  return { ...back, ...next, denials: [], merge: null };
}

/** A wait for the model's provider can last for days, so the step lets go of its worker. */
function beginWaiting({ machine }: TaskRecord, event: EventOf<"waiting_began">): Update {
  const waiting = { for: event.for, until: event.until };
  if (event.for !== "rate_limit" && event.for !== "outage") return { waiting };
  const interruption = machine.isRunning ? "released" : machine.interruption;
  const outages = event.for === "outage" ? (event.hadWorked ? 0 : machine.outages) + 1 : 0;
  return {
    state: stateDuring[machine.step],
    waiting,
    machine: { ticket: machine.ticket + 1, isRunning: false, interruption, outages },
  };
}

function waitingOf(task: TaskRecord): TaskRecord["waiting"] {
  const { waiting } = task;
  const awaited = awaitedKind(task);
  if (awaitsTask(task)) return { for: "task", until: null };
  if (awaited === "baseline" && waiting?.for !== "worker") return { for: "baseline", until: null };
  return awaited === null || waiting?.for === "baseline" || waiting?.for === "task" ? null : waiting;
}

function finishTests(task: TaskRecord, { run, checks = [], failure }: EventOf<"tests_finished">): Update {
  const { machine } = task;
  const lastFailure = failure && { ...failure, tree: machine.snapshot?.tree ?? "", isNew: true };
  const spent = { ...machine.spent, identicalFailures: failure ? countIdenticalFailures(task, failure) : 0 };
  const hasRun = lastFailure && run.outcome !== "not_started" && !hasNoNewFailure(run);
  const failedTrees = { ...machine.failedTrees, ...(hasRun && { [lastFailure.tree]: run.failedTests }) };
  return {
    testRuns: [...task.testRuns, run],
    checks: [...task.checks, ...checks],
    machine: { lastFailure, spent, failedTrees },
  };
}

function changeSettings(task: TaskRecord, event: EventOf<"settings_changed">): Update {
  const { machine } = task;
  const settings = patchSettings(task.settings, event.settings);
  const changed = Object.keys(event.settings).map((key) => [key, "task" as const]);
  const runsOtherwise = testRunKeys.some((key) => key in event.settings);
  const isSameLogin = accountKey(settings) === accountKey(task.settings);
  return {
    agent: isSameLogin ? task.agent : { ...task.agent, login: null },
    settings,
    sources: { ...task.sources, ...Object.fromEntries(changed) },
    verification: null,
    machine: {
      step: stateDuring[machine.step] === "verifying" ? checkingStep(settings) : machine.step,
      baseRound: runsOtherwise ? event.seq : machine.baseRound,
      // Under other commands or limits, a pass after a failure is no sign of flakiness.
      failedTrees: runsOtherwise || "knownFailures" in event.settings ? {} : machine.failedTrees,
      // A conversation is kept in its login's folder, in its agent's own format.
      conversation: isSameLogin ? machine.conversation : null,
    },
  };
}

function resume(task: TaskRecord, event: EventOf<"replied">): Update {
  const { machine, baseline, waiting } = task;
  const step = stepAfterReply(task, event);
  const added = step === "verify" && event.text === null ? [] : replyNotes(task, event.text);
  const isBaselineInTheWay = baseline?.status === "unable" && machine.snapshot === null;
  return {
    ...queue(task, step, {
      notes: [...machine.notes, ...added],
      spent: nothingSpent,
      ...(task.parked?.reason === "paused" && { interruption: machine.interruption }),
      ...(isBaselineInTheWay && { baseRound: event.seq }),
      ...(waiting?.for === "rate_limit" && { wokenTicket: machine.ticket + 1 }),
    }),
    denials: [],
    merge: mergeAfterReply(task, event),
  };
}

function stepAfterReply(task: TaskRecord, { text, leavesStep }: EventOf<"replied">): Step {
  const { approval, machine } = task;
  if (!approval) return agentStep(task);
  if (machine.isTakenOver) return "implement";
  if (wasCutShort(task)) return leavesStep ? "implement" : machine.step;
  return isWorthRetrying(task, text) && !hasUnheardReply(task) ? "verify" : "implement";
}
