import type { LifecycleEvent } from "../api/events.ts";
import { begin } from "../task/begin.ts";
import { equivalentPart } from "../task/cost.ts";
import { evolve } from "../task/evolve.ts";
import type { TaskRecord } from "../task/record.ts";
import { isFinished, needsPerson } from "../task/states.ts";

/** Amounts by name. They add up over events, tasks, days and projects. */
export type Tally = Record<string, number>;

/** What each event of one task's history adds to its day. Time counts on the day that it ends. */
export function tallyHistory([first, ...rest]: LifecycleEvent[]): {
  seq: number;
  day: string;
  tally: Tally;
}[] {
  if (first?.type !== "created") return [];
  let task = begin(first);
  let claim: "none" | "open" | "passed" = "none";
  const counted = new Set<string>();
  const once = (name: string): Tally => (counted.has(name) || !counted.add(name) ? {} : { [name]: 1 });

  function judgeClaim(event: LifecycleEvent, next?: LifecycleEvent): Tally {
    if (event.type === "implemented") claim = "open";
    // The agent has claimed nothing about a commit that others have changed.
    if (["rebased", "rewound", "commits_taken_in", "checked"].includes(event.type)) claim = "none";
    if (event.type === "parked" && claim === "passed") {
      claim = "none";
      return { doubtedClaims: Number(event.reason === "evidence") };
    }
    if (event.type !== "tests_finished" || claim !== "open") return {};
    // A run and its park are stored together, so no count sees one without the other.
    if (next?.type === "parked" && next.reason === "setup") return {};
    const isFalse = event.failure !== null || task.machine.snapshot?.isEmpty === true;
    claim = isFalse ? "none" : "passed";
    return { claims: 1, falseClaims: Number(isFalse) };
  }

  const added = rest.map((event, index) => {
    const before = task;
    task = evolve(before, event);
    const parts = [
      timeIn(before, Date.parse(event.at) - Date.parse(before.updatedAt)),
      {
        costUsd: billed(task) - billed(before),
        equivalentUsd: equivalentPart(task) - equivalentPart(before),
      },
      judgeClaim(event, rest[index + 1]),
      ...task.findings.map(({ kind }) => once(`finding ${kind}`)),
      event.type === "pull_request_opened" ? once("pullRequests") : {},
      event.type === "cancelled" && task.kind === "change" && !task.earlierDelivery ? once("abandoned") : {},
      event.type === "merge_finished" && event.status === "merged" ? ofMerge(task) : {},
    ];
    return { seq: event.seq, day: event.at.slice(0, 10), tally: sumTallies(parts) };
  });
  const tally = sumTallies([{ submitted: Number(first.kind === "change") }]);
  return [{ seq: first.seq, day: first.at.slice(0, 10), tally }, ...added];
}

export function sumTallies(tallies: Tally[], sign: 1 | -1 = 1): Tally {
  const sum: Tally = {};
  for (const tally of tallies)
    for (const [name, amount] of Object.entries(tally))
      if (amount !== 0) sum[name] = (sum[name] ?? 0) + sign * amount;
  return sum;
}

function timeIn({ state, machine, waiting }: TaskRecord, ms: number): Tally {
  if (isFinished(state) || ms <= 0) return {};
  if (needsPerson(state)) return { personMs: ms };
  if (!machine.isRunning || machine.step === "deliver")
    return waiting?.for === "baseline" ? { testsMs: ms } : { queueMs: ms };
  return machine.step === "verify" ? { testsMs: ms } : { agentMs: ms };
}

function ofMerge(task: TaskRecord): Tally {
  const cost = { mergedWithCost: 1, mergedCostUsd: billed(task), mergedEquivalentUsd: equivalentPart(task) };
  return { merged: 1, ...(task.costUsd !== null && cost) };
}

function billed(task: TaskRecord): number {
  return (task.costUsd ?? 0) - equivalentPart(task);
}
