import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { jvmFiles } from "@shonin/core/project/detectors/jvm";
import type { CommandShape, Launch } from "@shonin/core/verification/reports/runs";
import { reportFile } from "../workspace/report-file.ts";

/** What it takes to hear of every test from a runner that would say little. */
export type Reporting = {
  /** Shell that runs before the test command. */
  prelude: string;
  /** The JUnit files that Maven or Gradle have written since. None, if one cannot be read. */
  readJvmFiles(): Promise<string[]>;
};

// Unlike -v, -test.v means nothing to `go build` and `go vet`. The variable would hide what `go env -w` has set.
const verboseGo = 'export GOFLAGS="-test.v $(go env GOFLAGS 2>/dev/null || echo "$GOFLAGS")"; ';
// A replayed log is no run, and Turborepo may be set to print none.
const uncachedTurbo = '[ -n "$TURBO_FORCE$TURBO_CACHE" ] || export TURBO_FORCE=true; ';
const JVM_REPORT =
  /(^|\/)(target\/(surefire|failsafe)-reports|build\/test-results(\/[^/]+)?)\/TEST-[^/]+\.xml$/;
/** Reports in these are some test's data, or those of a build that a test started. */
const ASIDE = /(^|\/)(\.[^/]+|src|node_modules|target\/(?!\w+-reports$)[^/]+|build\/(?!test-results$)[^/]+)$/;

/** Removes the reports that were committed, or that setup or the build left. */
export async function prepareReporting(folder: string, { launches }: CommandShape): Promise<Reporting> {
  const atRoot = await readdir(folder);
  const uses = (runners: Launch["runner"][], files: string[]): boolean =>
    launches.some(({ runner }) => runners.includes(runner)) || files.some((name) => atRoot.includes(name));
  const isJvm = uses(["maven", "gradle"], jvmFiles);
  const find = async (): Promise<string[]> => (isJvm ? findJvmReports(folder, ".") : []);
  for (const path of await find()) await reportFile(folder, path).remove();
  return {
    prelude:
      (uses(["go"], ["go.mod", "go.work"]) ? verboseGo : "") +
      (uses([], ["turbo.json", "turbo.jsonc"]) ? uncachedTurbo : ""),
    async readJvmFiles() {
      const files: string[] = [];
      for (const path of await find()) {
        const xml = await reportFile(folder, path).read();
        if (xml === null) return [];
        files.push(xml);
      }
      return files;
    },
  };
}

/** It follows no link, either before the run or after it. */
async function findJvmReports(root: string, folder: string): Promise<string[]> {
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch((): Dirent[] => []);
  const found = entries.map(async (entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return ASIDE.test(path) ? [] : findJvmReports(root, path);
    return entry.isFile() && JVM_REPORT.test(path) ? [path] : [];
  });
  return (await Promise.all(found)).flat();
}
