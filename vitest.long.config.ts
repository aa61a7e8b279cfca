import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import short from "./vitest.config.ts";

export default defineConfig({
  test: {
    ...short.test,
    include: ["{packages,apps}/*/src/**/*.long.test.ts", "test/**/*.long.test.ts"],
    exclude: ["**/node_modules/**"],
    // Many of these files run their own tests side by side.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 180_000,
  },
});
