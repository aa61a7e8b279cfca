import fc from "fast-check";
import { expect, test } from "vitest";
import { flaky } from "../verification/findings.ts";
import { Refusal } from "./commands.ts";
import { awaitedKind, wantedJobs } from "./jobs.ts";
import { presentTask } from "./record.ts";
import { replayLog } from "./replay.ts";
import { isSettled, parkReasons } from "./states.ts";
import { drive, testReport } from "./testing/driver.ts";

/** Every command there is, in right and wrong forms. `n` varies each. */
const moves = {
  claim: () => ({ type: "claim", worker: "w" }),
  approve: ({ plan }, n) => ({ type: "approve", planHash: n < 2 ? `h${n + 1}` : plan?.hash, by: "a" }),
  revise: () => ({ type: "revise", note: "No", by: "a" }),
  reply: (_, n) => ({
    type: "reply",
    text: "More",
    settings: [{ test: false }, { test: `test ${n}` }][n],
    by: "a",
  }),
  edit: ({ plan }, n) => ({
    type: "edit_plan",
    planHash: n < 2 ? "h1" : plan?.hash,
    text: `Plan ${n}`,
    hash: `h${(plan?.revision ?? 0) + 1}`,
    by: "a",
  }),
  say: (_, n) => (n < 6 ? { type: "say", text: "Also", by: "a" } : { type: "pause", by: "a" }),
  read: ({ messages }) => ({ type: "mark_read", ids: messages.map(({ id }) => id) }),
  rewind: (_, n) => ({ type: "rewind", commit: `c${n}`, text: n % 3 ? undefined : "Again", by: "a" }),
  cancel: (_, n) => (n === 0 ? { type: "cancel", by: "a" } : { type: "explain_delay", for: "turn" }),
  plan: ({ plan }) => ({ type: "propose_plan", text: "Plan", hash: `h${(plan?.revision ?? 0) + 1}` }),
  snapshot: (_, n) => ({
    type: "record_snapshot",
    commit: `c${n}`,
    tree: `t${n}`,
    isEmpty: n === 0,
    message: "m",
  }),
  attempt: () => ({ type: "finish_attempt" }),
  pass: (task, n) =>
    testReport(
      task,
      null,
      [{ commit: "c1" }, { command: "true" }, { outcome: "timed_out" }, { exitCode: 1 }][n],
    ),
  fail: (task, n) => testReport(task, `s${n % 2}`),
  doubt: (task) => {
    const report = testReport(task, null);
    return { ...report, audited: { ...report.audited, findings: [flaky([])] } };
  },
  accept: ({ commit }, n) => ({ type: "accept", commit: n === 0 ? "c1" : commit, by: "a" }),
  baseline: ({ machine }, n) => ({
    type: "record",
    job: { kind: "baseline", ticket: n === 0 ? 1 : machine.baseRound },
    changes: [
      {
        type: "baseline_finished",
        baseline: { status: n === 1 ? "unable" : "failing", run: null, report: "" },
      },
    ],
  }),
  selfCheck: (task, n) => ({ type: "finish_self_check", preview: n < 3 ? look(task) : null }),
  misshape: (task) => ({ ...testReport(task, null), preview: look(task) }),
  merge: (_, n) => ({ type: "merge", allowSelfChecked: n > 4, by: "a" }),
  land: ({ machine }, n) => ({
    type: "record",
    job: { kind: "merge", ticket: machine.round },
    changes: [
      n < 2
        ? { type: "merge_finished", status: "refused", message: "No" }
        : {
            type: "rebased",
            base: { ref: "main", commit: `b${n}` },
            commit: `c${n}`,
            tree: `t${n}`,
            conflicts: n % 2 ? { paths: ["a"], report: "a" } : null,
          },
    ],
  }),
  takeOver: () => ({ type: "take_over", by: "a" }),
  deliver: ({ commit }, n) => ({ type: "deliver", branch: "b", commit: n === 0 ? "c1" : commit }),
  park: (_, n) => ({ type: "park", reason: parkReasons[n], message: "Why" }),
  trouble: (_, n) =>
    [
      { type: "lose", isAgain: n > 4 },
      { type: "release" },
      { type: "fail", cause: "A bug" },
      { type: "wait_for_rate_limit", until: "2030" },
    ][n % 4],
};

const look = ({ commit }) => ({
  commit,
  problem: null,
  baseProblem: null,
  shots: [],
  findings: [{ kind: "overflow", message: "Too wide.", element: "p", path: "/", viewport: "390x844" }],
});

/** Left to chance alone, few sequences would get past the gate. */
function onward({ state, findings, waiting, merge, machine, messages }, n) {
  if (state === "done" && n % 4 === 1) return "rewind";
  if (state === "needs_human" && findings.length > 0 && n > 1) return "accept";
  if (state === "done" && merge?.status === "pending") return "land";
  if (state === "done" && n > 6) return "merge";
  if (waiting?.for === "baseline") return "baseline";
  if (isSettled(state)) return state === "awaiting_approval" ? "approve" : "reply";
  if (!machine.isRunning) return "claim";
  if (machine.step !== "verify" && machine.step !== "deliver" && messages.at(-1)?.status === "queued")
    return "read";
  return {
    plan: "plan",
    implement: n % 2 ? "snapshot" : "attempt",
    verify: { 9: "doubt", 8: "misshape" }[n] ?? "pass",
    self_check: "selfCheck",
    deliver: "deliver",
  }[machine.step];
}

const anyMove = fc.oneof(
  { weight: 2, arbitrary: fc.constant("onward") },
  fc.constantFrom(...Object.keys(moves)),
);
const sequences = fc.array(fc.tuple(anyMove, fc.nat(9), fc.nat(15)), { minLength: 30, maxLength: 120 });

function play(sequence) {
  const driver = drive({ baseline: true, preview: { command: "serve", gate: sequence.length % 2 === 0 } });
  for (const [name, n, staleness] of sequence) {
    const command = moves[name === "onward" ? onward(driver.task, n) : name](driver.task, n);
    try {
      const { kind, ticket } = driver.step();
      driver.send({ job: { kind, ticket: ticket - (staleness === 0 ? 1 : 0) }, ...command });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }
  return driver;
}

/** Every property is asked of the same sequences, so each is played once. */
const played = new Map();

function forEverySequence(check) {
  fc.assert(
    fc.property(sequences, (sequence) => {
      const key = sequence.join();
      if (!played.has(key)) played.set(key, play(sequence));
      check(played.get(key));
    }),
    { seed: 20_260_101, numRuns: 500 },
  );
}

const lastBefore = (events, event, ...types) =>
  events.slice(0, event.seq - 1).findLast(({ type }) => types.includes(type));

test("nothing is implemented without an approval of the current plan", () => {
  let implemented = 0;
  forEverySequence(({ events }) => {
    for (const event of events.filter(({ type, step }) => type === "step_started" && step !== "plan")) {
      const { plan } = lastBefore(events, event, "plan_proposed");
      const decision = lastBefore(events, event, "plan_proposed", "plan_sent_back", "plan_approved");
      expect(decision).toMatchObject({ type: "plan_approved", hash: plan.hash });
      implemented += 1;
    }
  });
  expect(implemented).toBeGreaterThan(1000);
});

test("a server verdict needs a passing run of that very commit, with nothing changed since", () => {
  let verified = 0;
  forEverySequence(({ events }) => {
    for (const event of events.filter(
      ({ type, verification }) => type === "done" && verification.kind === "server",
    )) {
      expect(event.verification.commit).toBe(event.commit);
      expect(lastBefore(events, event, "snapshot_taken", "rebased", "rewound").commit).toBe(event.commit);
      expect(
        lastBefore(
          events,
          event,
          "tests_finished",
          "snapshot_taken",
          "rebased",
          "rewound",
          "settings_changed",
          "implemented",
        ),
      ).toMatchObject({
        type: "tests_finished",
        run: { commit: event.commit, command: event.verification.command, outcome: "passed", exitCode: 0 },
      });
      verified += 1;
    }
  });
  expect(verified).toBeGreaterThan(150);
});

test("a commit with findings is done only once a person has accepted them, and the agent has since only resolved conflicts", () => {
  let accepted = 0;
  forEverySequence(({ events }) => {
    for (const event of events.filter(
      ({ type, verification }) => type === "done" && verification.kind === "server",
    )) {
      if (lastBefore(events, event, "audited").findings.length === 0) continue;
      const since = events.slice(lastBefore(events, event, "findings_accepted").seq, event.seq);
      const isResolving = (each) => {
        const { type, conflicts } = lastBefore(events, each, "implemented", "rebased");
        return (
          conflicts || (type === "rebased" && events.slice(0, each.seq).some((other) => other.conflicts))
        );
      };
      expect(since.filter((each) => each.type === "snapshot_taken" && !isResolving(each))).toEqual([]);
      accepted += 1;
    }
  });
  expect(accepted).toBeGreaterThan(30);
});

test("no task reaches the gate or its end with an unread message", () => {
  let said = 0;
  forEverySequence(({ events }) => {
    const unread = new Set();
    for (const event of events) {
      if (event.type === "message_sent") unread.add(event.seq);
      if (event.type === "messages_read") said += event.ids.filter((id) => unread.delete(id)).length;
      if (event.type === "done" || event.type === "plan_proposed") expect([...unread]).toEqual([]);
    }
  });
  expect(said).toBeGreaterThan(100);
});

test("a task is always with a person, or wants the job that it waits for, and its log rebuilds it", () => {
  forEverySequence(({ task, events }) => {
    const awaited = wantedJobs(task).filter(({ delay }) => delay !== null);
    expect(awaited.map(({ kind }) => kind)).toEqual([awaitedKind(task) ?? []].flat());
    expect(isSettled(task.state) || awaited.length === 1).toBe(true);
    expect(task.verification !== null).toBe(task.state === "done");
    expect(task.parked !== null).toBe(task.state === "needs_human");
    expect(replayLog(events.map((event) => JSON.stringify(event)).join("\n")).task).toEqual(
      presentTask(task),
    );
  });
});
