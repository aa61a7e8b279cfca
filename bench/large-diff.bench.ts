import type { Figure } from "./support/figure.ts";
import { needPrograms } from "./support/needs.ts";
import { runPageJob } from "./support/page-job.ts";

type Measured = { files: number; loadMs: number; wholeMs: number; lastMs: number; bytes: number };

export async function* measure(): AsyncIterable<Figure> {
  needPrograms("chromium");
  const { files, loadMs, wholeMs, lastMs, bytes } = runPageJob<Measured>("large-diff");
  yield {
    label: "from opening the Changes tab to its first coloured line",
    value: loadMs / 1000,
    unit: " s",
    under: 2,
    detail: `all ${files} headings by ${(wholeMs / 1000).toFixed(1)} s; the last file shows ${lastMs.toFixed(0)} ms after a click`,
  };
  yield {
    label: "downloaded from the API",
    value: bytes / 1e6,
    unit: " MB",
    under: 1,
    detail: "one file is a binary of 25 MB",
  };
}
