import type { Figures, Stats } from "../api/stats.ts";
import { dollars } from "../text/dollars.ts";
import { findingTitle } from "../verification/verdict.ts";

type Headline = { label: string; value: string; note: string };

export const incompleteNotice = "These figures are incomplete: older events are still being counted.";

export const timeLabels: [keyof Figures["timeMs"], string][] = [
  ["agent", "Agent"],
  ["tests", "Tests"],
  ["person", "Waiting for a person"],
  ["queue", "In the queue"],
];

/** The same words for the terminal and the page. */
export function describeFigures(
  figures: Figures,
): Record<"merged" | "abandoned" | "falseClaims" | "cost", Headline> {
  const { submitted, merged, pullRequests, abandoned, claims, falseClaims, doubtedClaims, perMerged, spent } =
    figures;
  const hasCost = perMerged !== null || spent.costUsd + spent.equivalentUsd > 0;
  return {
    merged: {
      label: "Merged",
      value: count(merged),
      note: `${count(submitted)} submitted, ${count(pullRequests)} with a pull request`,
    },
    abandoned: { label: "Abandoned", value: count(abandoned), note: "Cancelled with nothing delivered" },
    falseClaims: {
      label: 'False "done"',
      value: `${count(falseClaims)} of ${count(claims)}`,
      note: `Tests or checks failed, or nothing changed; ${count(doubtedClaims)} more had a finding`,
    },
    cost: {
      label: "Cost for each merged task",
      value: perMerged ? describeDollars(perMerged) : "unknown",
      note: hasCost ? `Reported in all: ${describeDollars(spent)}` : "No cost was reported",
    },
  };
}

/** The most frequent first. */
export function listFindings({ findings }: Figures): [title: string, tasks: number][] {
  return Object.entries(findings)
    .map(([kind, tasks]): [string, number] => [findingTitle({ kind }), tasks])
    .toSorted((a, b) => b[1] - a[1]);
}

export function describePeriod({ from, to, step }: Stats): string {
  return `${from} to ${to} in UTC, by ${step}`;
}

export function describeTime(ms: number): string {
  if (ms > 0 && ms < 1000) return "<1 s";
  if (ms < 100_000) return `${Math.round(ms / 1000)} s`;
  if (ms < 6_000_000) return `${Math.round(ms / 60_000)} min`;
  return `${(ms / 3_600_000).toLocaleString("en", { maximumFractionDigits: ms < 36_000_000 ? 1 : 0 })} h`;
}

export function count(amount: number): string {
  return amount.toLocaleString("en");
}

function describeDollars({ costUsd, equivalentUsd }: Figures["spent"]): string {
  if (equivalentUsd === 0) return dollars(costUsd);
  const equivalent = `${dollars(equivalentUsd)} API equivalent, not billed`;
  return costUsd === 0 ? equivalent : `${dollars(costUsd)}, and ${equivalent}`;
}
