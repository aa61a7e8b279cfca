import { describePayer } from "@shonin/core/accounts/wording";
import type { DryRun } from "@shonin/core/api/responses";
import type { Plan, Task } from "@shonin/core/api/task";
import { describeService } from "@shonin/core/project/services";
import { describeContainment } from "@shonin/core/run/containment";
import { describeLacks } from "@shonin/core/task/advice";
import { budgetKey, describeBudget } from "@shonin/core/task/budget";
import { nameReviewer } from "@shonin/core/task/review";
import { plural } from "@shonin/core/text/plural";
import { checksIn } from "@shonin/core/verification/named-checks";
import { dim, yellow } from "../terminal/style.ts";

type Resolved = Pick<Task, "settings" | "sources">;

const sourceNames = {
  task: "set for this task",
  project: "from the project",
  file: "from shonin.toml",
  detected: "detected",
};

/** What a task runs and who pays for it, as rows of a table. */
export function termsRows(terms: DryRun | Task, kind?: Task["kind"]): string[][] {
  const { base, settings, agent } = terms;
  const payer = describePayer(terms);
  const key = budgetKey(terms);
  const unit = key === "budgetUsd" && agent.billing === "subscription" ? " API equivalent, not billed" : "";
  const budget = withSource(describeBudget(terms) + unit, terms, key);
  return [
    [dim("Base"), `${base.ref} at ${short(base.commit)}`],
    ...(kind === "question" ? [setupRow(terms)] : commandRows(terms)),
    [dim("Budget"), budget],
    [dim("Memory"), withSource(`${settings.memory} for each step`, terms, "memory")],
    ...containmentRows(terms),
    [dim("Agent"), [agentName(agent), settings.model].filter(Boolean).join(", model ")],
    ...describeLacks(agent).map((lack) => ["", yellow(lack)]),
    ...(payer === null ? [] : [[dim("Billed to"), payer]]),
  ];
}

export function commandRows(resolved: Resolved, use: "task" | "verify" = "task"): string[][] {
  const { settings } = resolved;
  const { test, build, copy, mutation, preview, knownFailures, review, services } = settings;
  const row = (label: string, key: string, value: string): string[] => [
    dim(label),
    withSource(value, resolved, key, use),
  ];
  return [
    row("Test", "test", test || yellow("none, so only the agent checks the work")),
    setupRow(resolved, use),
    ...(knownFailures.length > 0
      ? [row("Known", "knownFailures", `${plural(knownFailures.length, "test")} may fail`)]
      : []),
    ...(build ? [row("Build", "build", build)] : []),
    // Checks merge by name, so the source of the table need not be that of each.
    ...(test ? checksIn(settings) : []).map(({ name, command }) => row("Check", "", `${name}: ${command}`)),
    ...(test && mutation
      ? [row("Mutation", "mutation", "the tests also run on small changes to the new lines")]
      : []),
    ...(review && use === "task"
      ? [row("Review", "review", `by ${nameReviewer(settings)}, within the budget`)]
      : []),
    ...Object.entries(services).map((service) => row("Service", "services", describeService(...service))),
    ...(preview ? [row("Preview", "preview", preview.command + (preview.gate ? ", as a gate" : ""))] : []),
    ...(copy.length > 0 ? [row("Copy", "copy", copy.join(", "))] : []),
  ];
}

export function agentName({ name, version }: Task["agent"]): string {
  return version === null ? name : `${name} ${version}`;
}

export function shortHash({ hash }: Plan): string {
  return hash.slice(0, 12);
}

export function short(commit: string): string {
  return commit.slice(0, 7);
}

function setupRow(resolved: Resolved, use: "task" | "verify" = "task"): string[] {
  const absent = ["detected", undefined].includes(resolved.sources.setup) ? "none" : "off";
  return [dim("Setup"), withSource(resolved.settings.setup || absent, resolved, "setup", use)];
}

function containmentRows(terms: DryRun | Task): string[][] {
  const lastRun = "testRuns" in terms ? terms.testRuns.at(-1) : undefined;
  const used =
    "containment" in terms ? terms.containment : lastRun && { ...lastRun, backend: lastRun.containment };
  if (!used) return [];
  const isBest = used.backend === "systemd" && used.isIsolated;
  return [[dim("Held by"), describeContainment(used) + (isBest ? "" : dim(" (see `shonin doctor`)"))]];
}

function withSource(
  value: string,
  { sources }: Resolved,
  key: string,
  use: "task" | "verify" = "task",
): string {
  const source = sources[key];
  const shown = value.replaceAll("\n", "\\n");
  if (!source) return shown;
  return `${shown} ${dim(`(${source === "task" && use === "verify" ? "from a flag" : sourceNames[source]})`)}`;
}
