import { expect, test } from "vitest";
import { detectSettings } from "../detect.ts";

const checksOf = (contents, ...paths) =>
  detectSettings({ paths: [...Object.keys(contents), ...paths], contents }).checks;
const node = (scripts, ...tools) => ({
  "package.json": JSON.stringify({
    scripts: { test: "mocha", ...scripts },
    devDependencies: Object.fromEntries(tools.map((name) => [name, "1"])),
  }),
});

test("scripts are taken by name, under the project's package manager", () => {
  const scripts = {
    lint: "eslint .",
    types: "tsc",
    format: "prettier --write .",
    "format:check": "prettier -c .",
  };
  expect(checksOf(node(scripts, "mocha"), "pnpm-lock.yaml")).toEqual({
    lint: "pnpm run lint",
    types: "pnpm run types",
    format: "pnpm run format:check",
  });
});

test.each([
  ["mends what it finds", { lint: "npm run inner", inner: "eslint --fix ." }],
  ["formats", { format: "gofumpt ." }],
  ["the tests run already", { lint: "eslint .", pretest: "npm run lint" }],
])("a script that %s is no check", (_, scripts) => expect(checksOf(node(scripts))).toBeUndefined());

test("with no script, a tool counts if it is both configured and installed", () => {
  expect(checksOf(node({}, "typescript", "prettier"), "tsconfig.json", "eslint.config.js")).toEqual({
    types: "node_modules/.bin/tsc --noEmit",
  });
  const pyproject = '[dependency-groups]\ndev = ["pytest", "ruff>=1"]\n[tool.ruff]\n[tool.mypy]\n';
  expect(checksOf({ "pyproject.toml": pyproject }, "uv.lock", "test_a.py")).toEqual({
    lint: ".venv/bin/ruff check --no-fix .",
  });
});

test("a project in a subfolder is checked there", () => {
  expect(checksOf({ "api/go.mod": "module a" }, "api/a_test.go").lint).toBe("(cd api && go vet ./...)");
});
