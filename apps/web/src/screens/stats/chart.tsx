import type { Figures, Stats } from "@shonin/core/api/stats";
import type { ReactNode } from "react";
import styles from "./stats.module.css";

/** `of` gives null where nothing is known, which is not zero. */
type Series = { name: string; of(figures: Figures): number | null };
type Props = { title: string; stats: Stats; series: Series[]; format(amount: number): string };

/** A stacked bar for each step, and the same numbers as a table. */
export function Chart({
  title,
  stats: { total, periods, step, from, to },
  series,
  format,
}: Props): ReactNode {
  const sum = (figures: Figures, some: Series[]): number =>
    some.reduce((all, { of }) => all + (of(figures) ?? 0), 0);
  const word = (amount: number | null): string => (amount === null ? "unknown" : format(amount));
  const highest = Math.max(...periods.map((period) => sum(period, series)));
  if (highest === 0)
    return (
      <section className={`card ${styles.panel}`} aria-label={title}>
        <h2>{title}</h2>
        <p className="muted">Nothing to draw in this period.</p>
      </section>
    );
  return (
    <section className={`card ${styles.panel}`} aria-label={title}>
      <h2>{title}</h2>
      <ul className={styles.legend}>
        {series.map(({ name, of }, index) => (
          <li key={name}>
            <span data-series={index} /> {name} <b>{word(of(total))}</b>
          </li>
        ))}
      </ul>
      <div>
        <small className="muted">{format(highest)}</small>
        <svg
          className={styles.bars}
          viewBox={`0 0 ${periods.length} 100`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`A bar for each ${step}. The highest is ${format(highest)}. The table below has the numbers.`}
        >
          {periods.map((period, place) => (
            <g key={period.start}>
              <title>
                {[period.start, ...series.map(({ name, of }) => `${name}: ${word(of(period))}`)].join("\n")}
              </title>
              {series.map(({ name, of }, index) => (
                <rect
                  key={name}
                  data-series={index}
                  x={place + 0.12}
                  width={0.76}
                  y={100 - (100 * sum(period, series.slice(0, index + 1))) / highest}
                  height={(100 * (of(period) ?? 0)) / highest}
                />
              ))}
            </g>
          ))}
        </svg>
        <small className={`muted ${styles.axis}`}>
          <span>{from}</span>
          <span>by {step}</span>
          <span>{to}</span>
        </small>
      </div>
      <details>
        <summary>
          As a table<span className="visually-hidden"> ({title})</span>
        </summary>
        <table>
          <thead>
            <tr>
              <th scope="col">From</th>
              {series.map(({ name }) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {periods.map((period) => (
              <tr key={period.start}>
                <th scope="row">{period.start}</th>
                {series.map(({ name, of }) => (
                  <td key={name}>{word(of(period))}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </section>
  );
}
