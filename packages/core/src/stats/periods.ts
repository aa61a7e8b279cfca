import type { Figures, Stats } from "../api/stats.ts";
import { sumTallies, type Tally } from "./tally.ts";

const dayMs = 86_400_000;

export const longestPeriodDays = 3660;

export function addDays(day: string, count: number): string {
  return new Date(Date.parse(day) + count * dayMs).toISOString().slice(0, 10);
}

/** With both ends. */
export function countDays(from: string, to: string): number {
  return (Date.parse(to) - Date.parse(from)) / dayMs + 1;
}

/** The days' tallies as a total, and in steps few enough to draw. */
export function summarise(
  days: { day: string; tally: Tally }[],
  from: string,
  to: string,
): Pick<Stats, "total" | "step" | "periods"> {
  const length = countDays(from, to);
  const step = length <= 45 ? "day" : length <= 210 ? "week" : "month";
  const startOf = (day: string): string => {
    const monday = addDays(day, -((new Date(day).getUTCDay() + 6) % 7));
    const start = { day, week: monday, month: `${day.slice(0, 8)}01` }[step];
    return start < from ? from : start;
  };
  const periods = new Map<string, Tally[]>(
    Array.from({ length }, (_, index) => [startOf(addDays(from, index)), []]),
  );
  for (const { day, tally } of days) periods.get(startOf(day))?.push(tally);
  return {
    total: toFigures(sumTallies(days.map(({ tally }) => tally))),
    step,
    periods: [...periods].map(([start, tallies]) => ({ start, ...toFigures(sumTallies(tallies)) })),
  };
}

function toFigures(tally: Tally): Figures {
  const of = (name: string): number => tally[name] ?? 0;
  const usd = (name: string, among = 1): number => Math.max(0, Math.round((of(name) / among) * 1e6) / 1e6);
  const findings = Object.entries(tally).filter(([name, count]) => name.startsWith("finding ") && count > 0);
  const priced = of("mergedWithCost");
  return {
    ...{
      submitted: of("submitted"),
      merged: of("merged"),
      pullRequests: of("pullRequests"),
      abandoned: of("abandoned"),
    },
    ...{ claims: of("claims"), falseClaims: of("falseClaims"), doubtedClaims: of("doubtedClaims") },
    findings: Object.fromEntries(findings.map(([name, count]) => [name.slice("finding ".length), count])),
    spent: { costUsd: usd("costUsd"), equivalentUsd: usd("equivalentUsd") },
    perMerged:
      priced > 0
        ? { costUsd: usd("mergedCostUsd", priced), equivalentUsd: usd("mergedEquivalentUsd", priced) }
        : null,
    timeMs: { agent: of("agentMs"), tests: of("testsMs"), person: of("personMs"), queue: of("queueMs") },
  };
}
