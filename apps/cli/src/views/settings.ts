import { describePayer } from "@shonin/core/accounts/wording";
import type { DryRun } from "@shonin/core/api/responses";
import type { Task } from "@shonin/core/api/task";
import { describeContainment } from "@shonin/core/run/containment";
import { describeLacks, isBudgetEnforced } from "@shonin/core/task/advice";
import { dim, yellow } from "../terminal/style.ts";

type Resolved = Pick<Task, "settings" | "sources">;

const sourceNames = {
  task: "set for this task",
  project: "from the project",
  file: "from shonin.toml",
  detected: "detected",
};

/** What a task runs and who pays for it, as rows of a table. */
export function termsRows(terms: DryRun | Task): string[][] {
  const { base, settings, agent } = terms;
  const payer = describePayer(terms);
  const unit = agent.billing === "subscription" ? " API equivalent, not billed" : "";
  const budget = withSource(`$${settings.budgetUsd}${unit}`, terms, "budgetUsd");
  return [
    [dim("Base"), `${base.ref} at ${short(base.commit)}`],
    ...commandRows(terms),
    [dim("Budget"), isBudgetEnforced(agent) ? budget : yellow("not enforced")],
    [dim("Memory"), withSource(`${settings.memory} for each step`, terms, "memory")],
    ...containmentRows(terms),
    [dim("Agent"), [agentName(agent), settings.model].filter(Boolean).join(", model ")],
    ...describeLacks(agent).map((lack) => ["", yellow(lack)]),
    ...(payer === null ? [] : [[dim("Billed to"), payer]]),
  ];
}

export function commandRows(resolved: Resolved): string[][] {
  const { test, setup, build, copy, preview } = resolved.settings;
  const row = (label: string, key: string, value: string): string[] => [
    dim(label),
    withSource(value, resolved, key),
  ];
  return [
    row("Test", "test", test || yellow("none, so only the agent checks the work")),
    row("Setup", "setup", setup || "none"),
    ...(build ? [row("Build", "build", build)] : []),
    ...(preview ? [row("Preview", "preview", preview.command + (preview.gate ? ", as a gate" : ""))] : []),
    ...(copy.length > 0 ? [row("Copy", "copy", copy.join(", "))] : []),
  ];
}

export function agentName({ name, version }: Task["agent"]): string {
  return version === null ? name : `${name} ${version}`;
}

export function short(commit: string): string {
  return commit.slice(0, 7);
}

function containmentRows(terms: DryRun | Task): string[][] {
  const lastRun = "testRuns" in terms ? terms.testRuns.at(-1) : undefined;
  const used =
    "containment" in terms ? terms.containment : lastRun && { ...lastRun, backend: lastRun.containment };
  if (!used) return [];
  const isBest = used.backend === "systemd" && used.isIsolated;
  return [[dim("Held by"), describeContainment(used) + (isBest ? "" : dim(" (see `shonin doctor`)"))]];
}

function withSource(value: string, { sources }: Resolved, key: string): string {
  const source = sources[key];
  const shown = value.replaceAll("\n", "\\n");
  return source ? `${shown} ${dim(`(${sourceNames[source]})`)}` : shown;
}
