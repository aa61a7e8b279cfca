import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type ShotReport, shotReportSchema } from "@shonin/core/api/preview";
import { limitsFor } from "@shonin/core/project/units";
import { diagnose } from "@shonin/core/run/diagnose";
import { parseJson } from "@shonin/core/text/json";
import { removeTree } from "../git/disk.ts";
import type { Sandbox } from "../workspace/sandbox.ts";

export type Shoot = { urls: string[]; viewports: string[]; out: string; against: string | null };

/** The project's cap is sized for its tests, and a browser's processes need more than many suites. */
const leastMemoryBytes = 3 * 2 ** 30;
const longestPageMs = 30_000;

/** The browser is the task's process like any other, so it runs contained, as `shonin shot`. */
export async function shoot(
  sandbox: Sandbox,
  { urls, viewports, out, against }: Shoot,
): Promise<ShotReport | { problem: string }> {
  const { memoryBytes, timeoutMs } = limitsFor(sandbox.settings, "test");
  const pageMs = Math.min(longestPageMs, timeoutMs);
  const limits = {
    memoryBytes: Math.max(memoryBytes, leastMemoryBytes),
    timeoutMs: 60_000 + 2 * pageMs * urls.length * viewports.length,
  };
  await removeTree(out);
  await mkdir(out, { recursive: true });

  const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const run = await sandbox.run(
    {
      argv: [
        join(sandbox.host.places.tools, "shonin"),
        ...[
          "shot",
          ...urls,
          "--json",
          "--only-origin",
          `--out=${out}`,
          `--timeout=${Math.ceil(pageMs / 1000)}s`,
        ],
        ...viewports.map((viewport) => `--viewport=${viewport}`),
        ...(against === null ? [] : [`--against=${against}`]),
      ],
      cwd: dirname(out),
      env: sandbox.env,
      onOutput: (chunk, stream) => void printed[stream].push(chunk),
      signal: sandbox.signal,
    },
    limits,
  );
  sandbox.signal.throwIfAborted();

  const [stdout = "", stderr = ""] = [printed.stdout, printed.stderr].map((chunks) =>
    Buffer.concat(chunks).toString(),
  );
  const report = shotReportSchema.safeParse(parseJson(stdout)).data;
  if (report) return report;
  const said =
    run.ending === "exited" &&
    stderr
      .trim()
      .replace(/^error: /i, "")
      .slice(-2048);
  return { problem: sandbox.redactor.redact(said || diagnose("The browser", run, limits)) };
}
