import { defineConfig } from "vitest/config";

/** Work that needs the tests' support but is no test: `npm run screenshots` and `npm run bench` run it. */
export default defineConfig({
  test: {
    include: ["test/page/jobs/*.job.ts"],
    disableConsoleIntercept: true,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
