import type { Mutation } from "../api/checks.ts";
import type { Audit, Baseline, Finding, Proof, Recheck } from "../api/evidence.ts";
import type { Preview } from "../api/preview.ts";
import type { Task, Verification } from "../api/task.ts";
import type { SettingsPatch } from "../project/settings.ts";
import type { Machine, TaskRecord } from "./record.ts";

/** What each check learns, besides its findings. */
type Details = {
  baseline: Baseline;
  audit: Audit;
  /** What the commit holds or lacks, whatever the tests say. */
  contents: null;
  preview: Preview;
  /** It becomes public once the commit is delivered. */
  verdict: Verification;
  proof: Proof;
  mutation: Mutation;
  /** `isBroken` is of the last recheck that could be run. Asking for another does not undo it. */
  recheck: { latest: Recheck; isBroken: boolean };
};

type Check = keyof Details;
type Outcome<Name extends Check> = { name: Name; detail: Details[Name]; findings?: Finding[] };

/**
 * What one check saw of one commit. It counts while the task is at that commit and in that round, so none is ever
 * voided. A round stands in for a hash of the settings, because no event holds the value of a secret.
 */
export type Result = { [Name in Check]: Outcome<Name> }[Check] & { commit: string | null; round: number };

/** A person's yes to a finding with this content, on whichever commit it turns up. */
export type Acceptance = {
  content: string;
  accepted: NonNullable<Finding["accepted"]>;
  /** What it outlives, besides a clean rebase. */
  outlives: "any_change" | "a_resolution" | "nothing";
};

/** The settings that can change how the tests end on a given commit. */
export const testRunKeys = [
  ...["test", "setup", "build", "copy", "env", "services"],
  ...["access", "memory", "testTimeout", "report", "baseline"],
] as const satisfies (keyof SettingsPatch)[];

/** Whether a run under these new settings could end otherwise, or be judged otherwise. */
export function affectsVerdict(patch: SettingsPatch): boolean {
  return [...testRunKeys, "checks", "knownFailures", "protect", "preview"].some((key) => key in patch);
}

/** The task's results with these, which replace any of the same name. Those that can never count again go. */
export function withResults(
  task: TaskRecord,
  ...outcomes: { [Name in Check]: Outcome<Name> }[Check][]
): Pick<Machine, "results"> {
  const earlier = task.machine.whenDone?.machine;
  const kept = task.machine.results.filter((result) =>
    isCurrent(task, result)
      ? !outcomes.some(({ name }) => name === result.name)
      : result.round === (result.name === "baseline" ? earlier?.baseRound : earlier?.round),
  );
  return { results: [...kept, ...outcomes.map((each) => ({ ...each, ...placeOf(task, each.name) }))] };
}

export function resultOf<Name extends Check>(task: TaskRecord, name: Name): Outcome<Name> | undefined {
  const found = task.machine.results.find((result) => result.name === name && isCurrent(task, result));
  return found as Outcome<Name> | undefined;
}

/** The task's public evidence, which follows from the results that count now. */
export function presentResults(
  task: TaskRecord,
): Pick<Task, "baseline" | "audit" | "findings" | "proof" | "mutation" | "recheck" | "preview"> {
  const { machine, settings, state } = task;
  const isTested = task.kind === "change" && settings.test !== false;
  const wantsBaseline = isTested && settings.baseline && !machine.lacksBase && state !== "cancelled";
  const pending: Baseline | null = wantsBaseline ? { status: "pending", run: null, report: null } : null;
  const findings = machine.results.flatMap((result) => (isCurrent(task, result) && result.findings) || []);
  return {
    baseline: resultOf(task, "baseline")?.detail ?? pending,
    audit: resultOf(task, "audit")?.detail ?? null,
    findings: findings.map((finding) => ({ ...finding, accepted: acceptanceOf(task, finding) })),
    proof: resultOf(task, "proof")?.detail ?? null,
    mutation: presentMutation(task),
    recheck: resultOf(task, "recheck")?.detail.latest ?? null,
    preview: resultOf(task, "preview")?.detail ?? null,
  };
}

/** Once the commit is merged nobody can ask for more tests, so the mutation ends where it is. */
function presentMutation(task: TaskRecord): Mutation | null {
  const mutation = resultOf(task, "mutation")?.detail ?? null;
  return mutation?.status === "pending" && task.merge?.status === "merged"
    ? { ...mutation, status: "finished" }
    : mutation;
}

export function acceptanceOf({ machine }: TaskRecord, finding: Finding): Finding["accepted"] {
  const content = contentOf(finding);
  return machine.acceptances.find((each) => each.content === content)?.accepted ?? null;
}

/** A finding that does not show all that it is about is accepted only until the agent next changes the files. */
export function accept({ findings }: TaskRecord, accepted: Acceptance["accepted"]): Acceptance[] {
  return findings.map((finding) => ({
    content: contentOf(finding),
    accepted: finding.accepted ?? accepted,
    outlives: showsAll(finding)
      ? "any_change"
      : finding.kind === "secret_in_change"
        ? "nothing"
        : "a_resolution",
  }));
}

/** A patch that is cut or binary reads the same after another change, and no patch shows how many tests vanished. */
function showsAll({ kind, hunks }: Finding): boolean {
  if (kind === "files_left_out") return true;
  const isPartial = hunks.some(({ patch }) => /^(\[The diff is cut here|Binary files )/m.test(patch));
  return kind !== "tests_vanished" && hunks.length > 0 && !isPartial;
}

/** Those that still hold once the files have changed. `isResolution`: to resolve a rebase's conflicts. */
export function lastingAcceptances({ acceptances }: Machine, isResolution: boolean): Acceptance[] {
  return acceptances.filter(
    ({ outlives }) => outlives === "any_change" || (isResolution && outlives === "a_resolution"),
  );
}

/** A rebase moves a hunk, changes the lines around it, and changes the base's counts, so none of those counts. */
function contentOf({ kind, message, tests, hunks }: Finding): string {
  const changes = hunks.map(({ path, patch }) => [path, patch.match(/^[-+].*/gm)]);
  return JSON.stringify([kind, tests.length + hunks.length > 0 ? null : message, tests, changes]);
}

function isCurrent(task: TaskRecord, { name, commit, round }: Result): boolean {
  const now = placeOf(task, name);
  return commit === now.commit && round === now.round;
}

function placeOf({ base, commit, machine }: TaskRecord, name: Check): Pick<Result, "commit" | "round"> {
  return name === "baseline"
    ? { commit: base.commit, round: machine.baseRound }
    : { commit, round: machine.round };
}
