import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { eventually } from "../support/eventually.ts";
import { handleOn } from "../support/scenario.ts";
import { spansOf } from "./spans.ts";

/** What must hold once the faults are over. The assertions are soft, so that one run shows all that broke. */
export async function checkInvariants({ cluster, stories, feeds }) {
  expect
    .soft(await allTaskIds(cluster.client), "one task for each submission")
    .toEqual(stories.map(({ id }) => id).sort());
  for (const story of stories) {
    const handle = handleOn(cluster, story.id);
    const task = await eventually(async () => {
      const task = await handle.get();
      const statuses = [task.baseline, task.proof, task.mutation].map((check) => check?.status);
      expect(statuses, `${task.id}: checks`).not.toContain("pending");
      return task;
    });
    const log = await handle.events();
    const holds = (value, claim) => expect.soft(value, `${task.id}: ${claim}`);
    nothingIsLost(holds, story, log);
    stepsHaveOneOwner(holds, log);
    if (task.kind === "question") isOnlyAnswered(holds, story, task, log);
    else isApprovedAndDoneOnce(holds, story, log);
    if (task.state === "done" && task.kind !== "question") doneIsEarned(holds, story, task, log);
    if (task.settings.review) opinionsAreTrue(holds, task);
    if (story.project.lands) landedAsTested(holds, story, task, log);
    await everyEventWasSeen(holds, story, feeds, log);
  }
  for (const feed of feeds) {
    const outOfOrder = feed.filter(({ seq }, index) => index > 0 && seq <= feed[index - 1].seq);
    expect.soft(outOfOrder, "the stream of all tasks is in order").toEqual([]);
  }

  const processes = [...cluster.servers, ...cluster.workers];
  const crashed = processes.filter(({ isUp }) => !isUp).map(({ log }) => log.slice(-2000));
  expect.soft(crashed, "no process ends by itself").toEqual([]);
  await eventually(() => expect(processesOf(cluster, "SHONIN_RUN="), "left by steps").toEqual([]));
  await cluster.stopProcesses();
  await eventually(() => expect(processesOf(cluster), "left after stopping").toEqual([]));
}

function nothingIsLost(holds, { acknowledged }, log) {
  const ofType = (type) => log.filter((event) => event.type === type);
  const given = (type) => acknowledged.filter((each) => each === type).length;
  holds(
    ofType("parked").filter(({ message }) => !message.includes("cut off twice")),
    "parks only if cut off",
  ).toEqual([]);
  holds(ofType("replied").length, "keeps every reply").toBeGreaterThanOrEqual(given("replied"));

  const sent = ofType("message_sent").map(({ seq }) => seq);
  holds(sent.length, "keeps every message").toBeGreaterThanOrEqual(given("message_sent"));
  holds(
    ofType("messages_read").flatMap(({ ids }) => ids),
    "has each message read once",
  ).toEqual(sent);
  const heard = ofType("agent_text").some(({ text }) => text === "A word from the person");
  holds(heard, "tells the agent of a message").toBe(sent.length > 0);
}

function isApprovedAndDoneOnce(holds, { acknowledged }, log) {
  const count = (type) => log.filter((event) => event.type === type).length;
  holds(count("done"), "is done once").toBe(1);
  holds(count("plan_approved"), "is approved once").toBe(1);
  const approvals = acknowledged.filter((each) => each === "plan_approved");
  holds(approvals.length, "never asks for approval again").toBeLessThanOrEqual(1);
}

function isOnlyAnswered(holds, { project: { repo } }, task, log) {
  holds(
    log.filter(({ type }) => type === "answered"),
    "is answered once",
  ).toHaveLength(1);
  holds(task, "has an answer, and no verdict").toMatchObject({
    state: "done",
    answer: "Run `.stand-in.sh`.",
    verification: null,
  });
  holds(repo.git("branch", "--list", "shonin/*"), "has no branch").toBe("");
}

function stepsHaveOneOwner(holds, log) {
  const { spans, outside } = spansOf(log);
  holds(
    spans.filter(({ end }) => !end).map(({ start }) => start),
    "each step ends before the next",
  ).toEqual([]);
  holds(marksIn(outside), "no agent writes between steps").toEqual([]);
  for (const { start, end, inside } of spans) {
    const marks = marksIn(inside);
    const length = end?.type === "implemented" ? 5 : marks.length;
    const oneRun = Array.from({ length }, (_, index) => ({ run: marks[0]?.run, line: index + 1 }));
    holds(marks, `the step at ${start.seq} holds one run, from its first line`).toEqual(oneRun);
  }
}

function doneIsEarned(
  holds,
  { id, project: { repo } },
  { commit, branch, testRuns, verification, settings },
  log,
) {
  const branches = repo.git("branch", "--list", `shonin/${id}*`, "--format=%(objectname)");
  holds(branches, "has one branch, which holds that commit").toBe(commit);

  if (settings.test === false) return holds(verification, "claims no more").toEqual({ kind: "self" });
  holds(testRuns.at(-1), "passed at its commit").toMatchObject({ commit, outcome: "passed", exitCode: 0 });
  holds(verification, "says so").toMatchObject({ kind: "server", commit });

  const { spans } = spansOf(log);
  const lastEndedBy = (type) => spans.findLast(({ end }) => end?.type === type).inside;
  const answer = repo.git("show", `${branch}:answer`);
  holds(answer, "delivers its last attempt").toBe(`right ${marksIn(lastEndedBy("implemented"))[0]?.run}`);
  const printed = lastEndedBy("checked").filter(({ type }) => type === "command_output");
  holds(printed.map(({ text }) => text).join(""), "was tested as delivered").toContain(`checking ${answer}`);
}

/** No test reads the mutated file, so a mutant that counts as noticed was a run that a fault cut short. */
function opinionsAreTrue(holds, { review, mutation }) {
  holds(review.problem ?? "cut off twice", "is reviewed, unless cut off").toContain("cut off twice");
  const { status, mutants } = mutation;
  if (status === "finished") holds(mutants.length, "has mutants").toBeGreaterThan(0);
  holds(new Set(mutants.map(({ mutated }) => mutated)).size, "has each mutant once").toBe(mutants.length);
  holds(
    mutants.filter(({ outcome }) => outcome !== "survived"),
    "credits its tests with no fault",
  ).toEqual([]);
}

function landedAsTested(holds, { number, project: { repo } }, { commit, merge, recheck, proof }, log) {
  const ofType = (type) => log.filter((event) => event.type === type);
  holds(merge, "is merged").toMatchObject({ status: "merged", commit });
  holds(repo.git("rev-parse", `target-${number}`), "has moved its target to that commit").toBe(commit);
  holds(["holds", "unable"], "is accused by no fault").toContain(recheck.status);
  holds(["fails_without", "unknown"], "has a true proof").toContain(proof.status);
  holds([ofType("proof_finished").length, ofType("recheck_finished").length], "has each result once").toEqual(
    [1, 1],
  );
}

async function everyEventWasSeen(holds, { id, seen }, feeds, log) {
  holds(
    log.map(({ seq }) => seq),
    "has no gap in its log",
  ).toEqual(log.map((_, index) => index + 1));
  // A check may end after its task, and so after the task's stream.
  const last = log.findIndex(({ state }) => state === "done" || state === "cancelled");
  holds(seen, "its stream gave its log").toEqual(log.slice(0, Math.max(seen.length, last + 1)));

  const lifecycle = log.filter((event) => "state" in event);
  for (const feed of feeds) {
    const mine = () => feed.filter(({ taskId }) => taskId === id);
    await eventually(() => expect(mine().at(-1)?.taskSeq).toBeGreaterThanOrEqual(lifecycle.at(-1).seq));
    const renumbered = mine().map(({ taskSeq, ...event }) => ({ ...event, seq: taskSeq }));
    holds(renumbered, "the stream of all tasks gave its lifecycle").toEqual(lifecycle);
  }
}

function marksIn(events) {
  return events
    .map(({ type, text }) => type === "agent_text" && /^run (\w+) line (\d+)$/.exec(text))
    .filter(Boolean)
    .map(([, run, line]) => ({ run, line: Number(line) }));
}

async function allTaskIds(client, cursor) {
  const { items, next } = await client.listTasks({ cursor });
  const rest = next ? await allTaskIds(client, next) : [];
  return [...items.map(({ id }) => id), ...rest].sort();
}

/** Whatever the cluster starts has its HOME in the cluster's folder. This only looks. */
function processesOf({ folder }, variable = "") {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const environment = readFileSync(`/proc/${pid}/environ`, "utf8");
      const isOurs = environment.includes(`HOME=${folder}/`) && environment.includes(variable);
      return isOurs ? [`${pid} ${readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ")}`] : [];
    } catch {
      return [];
    }
  });
}
