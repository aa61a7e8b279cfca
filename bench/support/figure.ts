export type Figure = {
  label: string;
  value: number;
  /** Printed straight after a number: " MB", "%". */
  unit: string;
  /** The target, or null for a figure that is only stated. */
  under: number | null;
  detail: string;
};

/** What each `NAME.bench.ts` exports. */
export type Benchmark = { measure(): AsyncIterable<Figure> };

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** The least value that `share` of them do not exceed. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}
