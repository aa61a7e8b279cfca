import { type Figure, median } from "./support/figure.ts";
import { needClaude, needPrograms } from "./support/needs.ts";
import { runPageJob } from "./support/page-job.ts";

type Measured = { events: number; loadMs: number; frameMs: number[] };

export async function* measure(): AsyncIterable<Figure> {
  needPrograms("chromium");
  needClaude();
  const { events, loadMs, frameMs } = runPageJob<Measured>("transcript");
  yield {
    label: "from opening the Transcript tab to its last line",
    value: loadMs / 1000,
    unit: " s",
    under: 5,
    detail: `${events} events`,
  };
  const sorted = frameMs.toSorted((a, b) => a - b);
  yield {
    label: "a frame while scrolling, 95th percentile",
    value: sorted[Math.floor(sorted.length * 0.95)] ?? Number.NaN,
    unit: " ms",
    under: 34,
    detail: `median ${median(sorted).toFixed(1)} ms, worst ${sorted.at(-1)?.toFixed(1)} ms, ${sorted.length} frames`,
  };
}
