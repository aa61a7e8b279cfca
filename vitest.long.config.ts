import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import short from "./vitest.config.ts";

const SLOWEST = /\/(gauntlet|chaos|screens|recovery|released|shot|preview|faults)\.long\./;

/** A fresh clone has no times to sort by, and a slow file that starts last leaves the other cores idle. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOWEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    ...short.test,
    include: ["{packages,apps}/*/src/**/*.long.test.ts", "test/**/*.long.test.ts"],
    exclude: ["**/node_modules/**"],
    sequence: { sequencer: SlowestFirst },
    testTimeout: 180_000,
  },
});
