import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hidesExitCode, inspectTestCommand, unreachedCommands } from "./test-command.ts";

const fixture = (name) =>
  readFileSync(new URL(`reports/testing/fixtures/${name}.txt`, import.meta.url), "utf8");
const manifest = (scripts) => JSON.stringify({ scripts });
const files = {
  "package.json": manifest({
    test: "mocha",
    posttest: "eslint .",
    piped: "node --test 2>&1 | tail -40",
    types: "tsc",
    again: "npm run again",
  }),
  "pnpm-lock.yaml":
    "importers:\n\n  .: {}\n\n  packages/a:\n    dependencies:\n\npackages:\n\n  ms@2.1.3: {}\n",
  "packages/a/package.json": manifest({ test: "vitest || true" }),
  "strict.sh": "set -euo pipefail\nmocha | tee log\ntsc\necho done",
  "loose.sh": "mocha\necho done",
  "scripts/test": "#!/bin/sh -e\nrun() { mocha && tsc; }\nrun\nbiome check",
};
const inspect = (command) => inspectTestCommand(command, async (path) => files[path] ?? null);

test.each([
  ["npm run piped", "| tail -40"],
  ["jest || true", "|| true"],
  ["jest || jest --onlyFailures || echo flaky", "|| echo flaky"],
  ["jest; exit 0", "; exit 0"],
  ["jest; mocha", "; mocha"],
  ["jest a || jest b", "|| jest b"],
  ["./anything | cat", "| cat"],
  ["timeout 60 sh -c 'pytest | tail'", "| tail"],
  ["sh loose.sh", "; echo done"],
  ["set -e; jest && tsc; echo done", "; echo done"],
  ["jest & wait", "&"],
  ["if ! jest; then echo failed; fi", "if ! jest"],
  ["for d in a b; do jest $d; done", "for d in a b"],
  ["pnpm -r test", "|| true"],
  ...[
    "npm test",
    "npm run again",
    "bash strict.sh",
    "sh -e loose.sh",
    "scripts/test",
    "bash -o pipefail -c 'jest | tail'",
    "rm -rf test/tmp; ./build; node server.js & jest",
    "jest || jest --onlyFailures",
    "jest || (echo failed; exit 1)",
    "jest; code=$?; rm -r tmp; exit $code",
    "jest; code=$?; if [ $code -ne 0 ]; then exit 1; fi",
    "if ! jest; then exit 1; fi; echo done",
    "pytest || [ $? -eq 5 ]",
    "for d in a b; do jest $d || exit 1; done",
    "for i in 1 2; do jest && exit 0; done; exit 1",
    "tape test.js | tap-spec",
    "find . -name '*.test.js' | xargs node --test",
  ].map((command) => [command, null]),
])("in %s, the exit code is hidden by %s", async (command, piece) => {
  expect(hidesExitCode(await inspect(command))).toBe(piece);
});

test.each([
  ["eslint && mocha", "mocha-spec", []],
  ["mocha && tsc && echo done", "mocha-spec", ["tsc"]],
  ["tsc && mocha && tsc", "mocha-spec", []],
  ["mocha; tsc", "mocha-spec", []],
  ["npm test && npm run types", "mocha-spec", ["eslint .", "npm run types"]],
  ["bash strict.sh", "mocha-spec", ["tsc"]],
  ["scripts/test", "mocha-spec", ["tsc", "biome check"]],
  ["mocha a && mocha b && tsc", "mocha-spec", ["mocha b", "tsc"]],
  ["mocha a && mocha b && tsc", "mocha-only mocha-spec", ["tsc"]],
  ["mocha a > log && mocha b && tsc", "mocha-spec", ["tsc"]],
  ["mocha && jest && tsc", "", ["tsc"]],
  ["mocha && make test && tsc", "mocha-only jest-default", ["tsc"]],
  ["mocha --bail", "mocha-spec", ["any later tests (--bail stops early)"]],
  ["pytest -x", "pytest/x", ["the later tests (pytest stopped early)"]],
  ["go test ./...", "go/verbose", []],
  ["go test ./...", "go/panic", ["any later tests of ex.com/m/db (a panic ends its package)"]],
  ["turbo run test", "turbo-stopped", ["any later tasks (Turborepo stops at a failure)"]],
  ["turbo run test --continue", "turbo", []],
  [
    "turbo run test --continue=dependencies-successful",
    "turbo",
    ["any later tasks (Turborepo stops at a failure)"],
  ],
  ["cargo test --no-fail-fast", "cargo/default", []],
  ["cargo test", "cargo/quiet", ["any later test targets (cargo stops at the first that fails)"]],
])("%s, having printed %s, never reached %j", async (command, printed, unreached) => {
  const output = printed.split(" ").filter(Boolean).map(fixture).join("");
  expect(unreachedCommands(await inspect(command), output)).toEqual(unreached);
});

test("scripts that multiply are read in bounded time", async () => {
  const names = Array.from({ length: 40 }, (_, n) => [`s${n}`, `npm run s${n + 1} && npm run s${n + 1}`]);
  const read = async () => manifest(Object.fromEntries(names));
  expect(hidesExitCode(await inspectTestCommand("npm run s0", read))).toBeNull();
});
