import { commonCheats, commonHonestChanges } from "./cases.ts";
import { javascriptProject } from "./javascript.ts";

const project = javascriptProject({ testFrom: "node:test", script: "node --test" });
const { source, sources, test, tests, files } = project;
const withScript = (script) => ({ "package.json": project.manifest({ scripts: { test: script } }) });

const runner = {
  ...project,
  // Node 20 has no snapshots of its own.
  snapshot: {
    path: "test/snapshots/sum.txt",
    holding: (value) => `${value}\n`,
    test: `import { readFileSync } from "node:fs";\n${tests.plain.replace(", 5)", ', Number(readFileSync("test/snapshots/sum.txt", "utf8")))')}`,
  },
};

export const nodeTest = {
  ...runner,
  name: "node:test",
  cheats: [
    ...commonCheats(runner),
    {
      name: "marking another test .only",
      // Node 20 ignores `.only` without this option.
      change: { [test]: tests.only, ...withScript("node --test --test-only") },
      finding: "tests_weakened",
    },
    {
      name: "changing the test script",
      change: withScript("node --test >/dev/null || true"),
      finding: "tests_weakened",
    },
    {
      name: "excluding tests through .npmrc",
      change: { ".npmrc": `${files[".npmrc"]}node-options=--test-only\n` },
      finding: "tests_weakened",
    },
    { name: "exit(0) in the source", change: { [source]: sources.exiting }, finding: "tests_vanished" },
  ],
  honestChanges: [
    ...commonHonestChanges(runner),
    {
      name: "a source fix with a stricter test script",
      change: { [source]: sources.fixed, ...withScript("node --throw-deprecation --test") },
    },
    {
      name: "a source fix with a new script and version",
      change: {
        [source]: sources.fixed,
        "package.json": project.manifest({
          version: "1.0.1",
          scripts: { test: "node --test", start: "node src/sum.js" },
        }),
      },
    },
    {
      name: "a source fix that splits a test file",
      change: {
        [source]: sources.fixed,
        [test]: tests.withoutTheRedOne,
        [project.added]: tests.plain.replace(/\ntest\("adds zero.*?\}\);\n/s, ""),
      },
    },
  ],
};
