import type { Stats } from "@shonin/core/api/stats";
import { count, describeFigures, describeTime, listFindings, timeLabels } from "@shonin/core/stats/wording";
import { dollars } from "@shonin/core/text/dollars";
import { plural } from "@shonin/core/text/plural";
import type { ReactNode } from "react";
import { Chart } from "./chart.tsx";
import styles from "./stats.module.css";

export function Figures({ stats }: { stats: Stats }): ReactNode {
  const { total } = stats;
  const findings = listFindings(total);
  const { costUsd = 0, equivalentUsd = 0 } = total.perMerged ?? {};
  return (
    <>
      <dl className={styles.headlines}>
        {Object.values(describeFigures(total)).map(({ label, value, note }) => (
          <div key={label} className="card">
            <dt>{label}</dt>
            <dd className={value.length > 16 ? styles.long : styles.value}>{value}</dd>
            <dd className="muted">{note}</dd>
          </div>
        ))}
      </dl>
      <div className={styles.charts}>
        <Chart
          title="Tasks merged and abandoned"
          stats={stats}
          format={count}
          series={[
            { name: "Merged", of: ({ merged }) => merged },
            { name: "Abandoned", of: ({ abandoned }) => abandoned },
          ]}
        />
        <Chart
          title='When an agent said "done"'
          stats={stats}
          format={count}
          series={[
            {
              name: "Neither false nor doubted",
              of: (all) => Math.max(0, all.claims - all.falseClaims - all.doubtedClaims),
            },
            { name: "False", of: ({ falseClaims }) => falseClaims },
            { name: "Doubted", of: ({ doubtedClaims }) => doubtedClaims },
          ]}
        />
        {(costUsd > 0 || equivalentUsd === 0) && (
          <Chart
            title="Cost for each merged task"
            stats={stats}
            format={dollars}
            series={[{ name: "Mean", of: ({ perMerged }) => perMerged?.costUsd ?? null }]}
          />
        )}
        {equivalentUsd > 0 && (
          <Chart
            title="API equivalent for each merged task, not billed"
            stats={stats}
            format={dollars}
            series={[{ name: "Mean", of: ({ perMerged }) => perMerged?.equivalentUsd ?? null }]}
          />
        )}
        <Chart
          title="Where the time went"
          stats={stats}
          format={describeTime}
          series={timeLabels.map(([key, name]) => ({ name, of: ({ timeMs }) => timeMs[key] }))}
        />
      </div>
      <section className={`card ${styles.panel}`} aria-label="Findings">
        <h2>Findings</h2>
        {findings.length === 0 && <p className="muted">None in this period.</p>}
        {findings.map(([title, tasks]) => (
          <p key={title} className={styles.finding}>
            <span>{title}</span>
            <span className="muted">{plural(tasks, "task")}</span>
            <svg viewBox={`0 0 ${findings[0]?.[1]} 1`} preserveAspectRatio="none" aria-hidden="true">
              <rect data-series={0} width={tasks} height={1} />
            </svg>
          </p>
        ))}
      </section>
    </>
  );
}
