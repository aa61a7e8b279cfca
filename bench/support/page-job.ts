import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** The daemon and the browser are started by the tests' support, which works only under vitest. */
export function runPageJob<Measured>(name: string): Measured {
  const folder = mkdtempSync(join(tmpdir(), "shonin-bench-"));
  const report = join(folder, "report.json");
  const job = ["--config", "test/page/jobs/vitest.config.ts", name];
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
