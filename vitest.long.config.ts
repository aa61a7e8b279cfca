import { defineConfig } from "vitest/config";
import short from "./vitest.config.ts";

export default defineConfig({
  test: {
    ...short.test,
    include: ["{packages,apps}/*/src/**/*.long.test.ts", "test/**/*.long.test.ts"],
    exclude: ["**/node_modules/**"],
    testTimeout: 180_000,
  },
});
