import { median } from "./figure.ts";

/** The median time of each piece of work, in ms. They take turns, so that a busy moment slows all alike. */
export async function timeInTurns<Name extends string>(
  rounds: number,
  works: Record<Name, () => unknown>,
): Promise<Record<Name, number>> {
  const timings = Object.entries<() => unknown>(works).map(([name, work]) => ({
    name,
    work,
    times: [] as number[],
  }));
  for (let round = 0; round < rounds; round++) {
    for (const { work, times } of timings) {
      const start = performance.now();
      await work();
      times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(timings.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

export function against(ms: number, floorMs: number): { value: number; detail: string } {
  return { value: ms / floorMs, detail: `${ms.toFixed(0)} ms against ${floorMs.toFixed(0)} ms` };
}
