import type { Figures, Stats } from "@shonin/core/api/stats";
import {
  describeFigures,
  describePeriod,
  describeTime,
  listFindings,
  timeLabels,
} from "@shonin/core/stats/wording";
import { plural } from "@shonin/core/text/plural";
import { table } from "../terminal/layout.ts";
import { bold, cyan, dim } from "../terminal/style.ts";

const bars = "▁▂▃▄▅▆▇█";

export function statsLines(stats: Stats, name: string): string[] {
  const { total, periods } = stats;
  const trend = (of: (figures: Figures) => number): string => sparkline(periods.map(of));
  const { merged, abandoned, falseClaims, cost } = describeFigures(total);
  const isBilled = (total.perMerged?.costUsd ?? 0) > 0;
  const headlines = [
    { ...merged, trend: trend((each) => each.merged) },
    { ...abandoned, trend: trend((each) => each.abandoned) },
    { ...falseClaims, trend: trend((each) => each.falseClaims) },
    { ...cost, trend: trend(({ perMerged }) => perMerged?.[isBilled ? "costUsd" : "equivalentUsd"] ?? 0) },
  ];
  const times = timeLabels.map(([key, label]) => [
    label,
    trend(({ timeMs }) => timeMs[key]),
    describeTime(total.timeMs[key]),
  ]);
  const rows = table(
    [...headlines.map((each) => [each.label, each.trend, bold(each.value)]), ...times],
    "  ",
  );
  const findings = listFindings(total).map(([title, tasks]) => [title, plural(tasks, "task")]);
  return [
    `${bold(name)} ${dim(describePeriod(stats))}`,
    "",
    ...headlines.flatMap(({ note }, index) => [rows[index] ?? "", dim(`    ${note}`)]),
    "",
    bold("Where the time went"),
    ...rows.slice(headlines.length),
    "",
    bold("Findings"),
    ...(findings.length > 0 ? table(findings, "  ") : ["  None in this period."]),
  ];
}

/** Each line has its own scale, and a dot is nothing. */
function sparkline(amounts: number[]): string {
  const highest = Math.max(...amounts);
  return amounts
    .map((amount) =>
      amount > 0 ? cyan(bars.charAt(Math.ceil((amount / highest) * bars.length) - 1)) : dim("·"),
    )
    .join("");
}
