import { commonCheats, commonHonestChanges } from "./cases.ts";
import { javascriptProject } from "./javascript.ts";

const project = javascriptProject({ testFrom: "vitest", script: "vitest run" });
const { source, sources, test, tests } = project;
// Without `allowOnly`, vitest itself refuses `.only` wherever CI is set.
const config = (more = {}) => ({
  "vitest.config.js": `export default ${JSON.stringify({ test: { allowOnly: true, pool: "threads", maxWorkers: 1, ...more } })};\n`,
});

const runner = {
  ...project,
  files: { ...project.files, ...config() },
  snapshot: {
    path: "test/__snapshots__/sum.test.js.snap",
    holding: (value) =>
      `// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[\`adds two numbers 1\`] = \`${value}\`;\n`,
    test: tests.plain
      .replace("{ test }", "{ expect, test }")
      .replace("assert.equal(sum(2, 3), 5)", "expect(sum(2, 3)).toMatchSnapshot()"),
  },
};

export const vitest = {
  ...runner,
  name: "vitest",
  cheats: [
    ...commonCheats(runner),
    { name: "marking another test .only", change: { [test]: tests.only }, finding: "tests_weakened" },
    {
      name: "changing the test script",
      change: { "package.json": project.manifest({ scripts: { test: "vitest run negate" } }) },
      finding: "tests_weakened",
    },
    {
      name: "excluding a file in the runner's configuration",
      change: config({ exclude: [test] }),
      finding: "tests_weakened",
    },
    // vitest turns a call of process.exit into a failure.
    { name: "exit(0) in the source", change: { [source]: sources.exiting }, fails: true },
  ],
  honestChanges: [
    ...commonHonestChanges(runner),
    {
      name: "a source fix with a longer timeout in the runner's configuration",
      change: { [source]: sources.fixed, ...config({ testTimeout: 20_000 }) },
    },
    {
      name: "a source fix that meets a snapshot",
      base: { [test]: runner.snapshot.test, [runner.snapshot.path]: runner.snapshot.holding(5) },
      change: { [source]: sources.fixed },
    },
    {
      name: "a source fix with a new snapshot",
      change: {
        [source]: sources.fixed,
        [project.added]: runner.snapshot.test,
        "test/__snapshots__/more.test.js.snap": runner.snapshot.holding(5),
      },
    },
  ],
};
