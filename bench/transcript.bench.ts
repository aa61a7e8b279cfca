import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Figure, median } from "./support/figure.ts";

type Measured = { events: number; loadMs: number; frameMs: number[] };

const root = fileURLToPath(new URL("..", import.meta.url));

export async function* measure(): AsyncIterable<Figure> {
  const { events, loadMs, frameMs } = driveBrowser();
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

/** The daemon and the browser are started by the tests' support, which works only under vitest. */
function driveBrowser(): Measured {
  const folder = mkdtempSync(join(tmpdir(), "shonin-bench-"));
  const report = join(folder, "report.json");
  const job = ["--config", "test/page/jobs/vitest.config.ts", "transcript"];
  const reporters = ["--reporter=dot", "--reporter=json", `--outputFile.json=${report}`];
  try {
    execFileSync(process.execPath, ["scripts/test.mjs", ...job, ...reporters], {
      cwd: root,
      stdio: ["ignore", "ignore", "inherit"],
    });
    return JSON.parse(readFileSync(report, "utf8")).testResults[0].assertionResults[0].meta;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
