import { expect, test } from "vitest";
import { suppressionIn } from "../suppressions.ts";
import { isCheckConfig, restoreCheckConfig } from "./check-config.ts";
import { findRemovedSteps } from "./ci-steps.ts";

const workflow = (...steps) =>
  `on: push\njobs:\n  ci:\n    steps:\n${steps.map((step) => `      - ${step}\n`).join("")}`;
const usual = ["uses: actions/cache@v4", "run: npm ci && npm test", "{ name: Style, run: npm run lint }"];
const removed = (after) =>
  findRemovedSteps(
    { "ci.yml": workflow(...usual) },
    typeof after === "string" ? { "ci.yml": after } : after,
  ).map(({ command }) => command);

test.each([
  ["dropped", []],
  ["let fail", ["{ run: npm run lint, continue-on-error: true }"]],
  ["switched off", ["{ run: npm run lint, if: false }"]],
  ["swallowed", ["run: npm run lint || true"]],
  ["never reached", ["run: if false; then npm run lint; fi"]],
  ["only printed", ["{ name: Style, run: echo lint }"]],
])("a step that is %s is removed", (_, steps) => {
  expect(removed(workflow(...usual.slice(0, 2), ...steps))).toEqual(["npm run lint"]);
});

test.each([
  ["reworded", workflow("run: pnpm test --coverage", "run: npx biome ci")],
  ["kept under its name", workflow("run: npm test", "{ name: Style, run: make all }")],
  ["given another tool", workflow("run: make unittest", "uses: j178/prek-action@v1")],
  ["moved", { "a.yml": workflow(usual[1]), "b.yml": workflow(usual[2]) }],
])("a step that is %s is not", (_, after) => expect(removed(after)).toEqual([]));

const lost = (before, after) =>
  findRemovedSteps({ "ci.yml": workflow(`run: ${before}`) }, { "ci.yml": workflow(`run: ${after}`) }).length;

test.each([
  ["uv run pytest", "uv run --no-sync pytest"],
  ["npx eslint .", "npx eslint --cache ."],
  ["npx jest", "npx jest --no-cache"],
  ["pytest", "python setup.py test"],
  ["go vet .", 'if [ "$LATEST" = true ]; then go vet .; fi'],
  ["pytest", "DIR=/tmp/cache pytest tests/sync"],
])("%s may become %s, which may not go", (plain, reworded) => {
  expect([lost(plain, reworded), lost(reworded, "npm ci")]).toEqual([0, 1]);
});

test.each([
  "sudo python -m pip -q install ruff",
  "uv sync --group lint",
  "composer global require phpcs",
  "pre-commit install",
  "npm ls -p | grep eslint | xargs npm rm",
  "./scripts/setup-lint.sh",
  "npx nyc report > coverage/lcov.info",
])("%s may go, and replaces no check", (chore) => {
  expect([lost(chore, "npm ci"), lost("npm run lint", chore)]).toEqual([0, 1]);
});

test("a script may give way to the one that it is a part of, and to no other", () => {
  const others = ["npm run check", "npm run check:links", "npm run build"];
  expect(others.map((other) => lost("npm run check:lint", other))).toEqual([0, 1, 1]);
});

test("a step that is reworded to match another file's is not removed", () => {
  const other = { "b.yml": workflow("run: npm run test") };
  const before = { ...other, "a.yml": workflow("run: npm run-script test") };
  expect(findRemovedSteps(before, { ...other, "a.yml": other["b.yml"] })).toEqual([]);
});

test("a manifest gets back the checks' scripts and keys, and keeps the rest", () => {
  const base = JSON.stringify({ scripts: { lint: "npm run js", js: "eslint ." } });
  const changed = {
    scripts: { lint: "npm run js", js: "true", dev: "vite" },
    eslintIgnore: ["src"],
    version: "2",
  };
  const restored = restoreCheckConfig(
    "package.json",
    { base, commit: JSON.stringify(changed) },
    "npm run lint",
  );
  expect(JSON.parse(restored)).toEqual({
    scripts: { lint: "npm run js", js: "eslint .", dev: "vite" },
    version: "2",
  });
  const texts = { base: "[project]\nversion = '1'\n", commit: "[project]\nversion = '2'\n" };
  expect(restoreCheckConfig("pyproject.toml", texts, "ruff check")).toBeNull();
  expect(
    restoreCheckConfig(
      "pyproject.toml",
      { ...texts, commit: `${texts.commit}[tool.ruff]\nignore = ['F']` },
      "",
    ),
  ).not.toContain("ignore");
});

test("a file that a check only reads is not its configuration", () => {
  const paths = ["web/tsconfig.build.json", ".eslintignore", "scripts/lint.sh", "src/a.js", "Makefile"];
  expect(paths.filter((path) => isCheckConfig(path, "sh scripts/lint.sh && eslint src/a.js"))).toEqual(
    paths.slice(0, 3),
  );
});

test.each([
  ["x(); // eslint-disable-line no-undef", "eslint-disable-line no-undef"],
  ["{/* @ts-ignore */}", "@ts-ignore"],
  ["import os  # noqa: F401", "noqa: F401"],
  ["  #[allow(dead_code)]", "#[allow(dead_code)]"],
  ['const hint = "add @ts-ignore here";', null],
])("%s suppresses %s", (line, found) => expect(suppressionIn(line)).toBe(found));
