import { expect, test } from "vitest";
import { detectionFiles, detectSettings } from "./detect.ts";

function detect(files: Record<string, string | object>, ...empty: string[]) {
  const contents = Object.entries(files)
    .filter(([path]) => detectionFiles.includes(path))
    .map(([path, value]) => [path, typeof value === "string" ? value : JSON.stringify(value)]);
  return detectSettings({ paths: [...Object.keys(files), ...empty], contents: Object.fromEntries(contents) });
}

const app = { scripts: { test: "vitest" }, devDependencies: { vitest: "4" } };

test.each([
  [undefined, [], "npm test", "npm install --no-package-lock"],
  [undefined, ["package-lock.json"], "npm test", "npm ci"],
  [undefined, ["package-lock.json", "pnpm-lock.yaml"], "pnpm test", "pnpm install --frozen-lockfile"],
  ["pnpm@10.0.0", ["package-lock.json"], "pnpm test", "pnpm install --no-lockfile"],
  [undefined, ["yarn.lock"], "yarn test", "yarn install --frozen-lockfile"],
  [undefined, ["yarn.lock", ".yarnrc.yml"], "yarn test", "yarn install --immutable"],
  ["yarn@4.1.0", [], "yarn install --no-immutable && yarn test", "yarn install --no-immutable"],
  [undefined, ["bun.lock"], "bun run test", "bun install --frozen-lockfile"],
])("packageManager %s with %j", (packageManager, files, test, setup) => {
  expect(detect({ "package.json": { ...app, packageManager } }, ...files)).toEqual({ test, setup });
});

test.each(['echo "Error: no test specified" && exit 1', "echo 'none; yet'", "exit 0", "true", "", 3])(
  "the script %j is no test command",
  (test) => expect(detect({ "package.json": { scripts: { test } } })).toStrictEqual({}),
);

test("a BOM is no obstacle, and no dependencies means no setup", () => {
  const manifest = '\ufeff{"scripts":{"test":"echo go && node --test"}}';
  expect(detect({ "package.json": manifest })).toStrictEqual({ test: "npm test" });
});

test.each(["{", "null", "[]", '{"scripts":null}'])("the manifest %j does not throw", (text) => {
  expect(() => detect(Object.fromEntries(detectionFiles.map((path) => [path, text])))).not.toThrow();
});

test("two toolchains combine, and make stays out of it", () => {
  const composer = { "require-dev": { "phpunit/phpunit": "11" } };
  const files = { "composer.json": composer, "package.json": app, Makefile: "test:\n" };
  expect(detect(files, "composer.lock", "package-lock.json", "phpunit.xml")).toEqual({
    test: "vendor/bin/phpunit && npm test",
    setup: "composer install --no-interaction && npm ci",
  });
});

test.each([
  [".PHONY: all \\\n test\ntest: all\n", "make test"],
  ["test:\n\t./run\n", "make -B test"],
  ["lint check:\r\n", "make check"],
  ["test := 1\n# test:\n.PHONY: test\nall:\n\techo test: x\n", undefined],
])("the Makefile %j beside a test folder", (Makefile, test) => {
  expect(detect({ Makefile }, "test/a.c").test).toBe(test);
});

test("cargo and go", () => {
  expect(detect({ "Cargo.toml": "[package]" }, "Cargo.lock")).toEqual({ test: "cargo test" });
  expect(detect({ "Cargo.toml": '[workspace]\nmembers = ["a"]' }, "Cargo.lock")).toEqual({
    test: "cargo test --workspace",
    setup: "cargo fetch --locked",
  });
  expect(detect({ "go.mod": "module a" }, "a_test.go")).toEqual({ test: "go test ./..." });
  expect(detect({ "go.mod": "module a\nrequire b v1.0.0" })).toEqual({ setup: "go mod download" });
});

test("pytest needs no setup without dependencies, and is not guessed from a stray file", () => {
  expect(detect({}, "tests/test_a.py")).toEqual({ test: "python3 -m pytest" });
  expect(detect({}, "tools/gyp/test_a.py")).toEqual({});
  expect(detect({ "requirements.txt": "django" }, "manage.py", "a/test_a.py")).toEqual({});
});

test.each([
  [{ "requirements.txt": "six" }, "-r requirements.txt"],
  [{ "pyproject.toml": '[build-system]\n[project.optional-dependencies]\nt = ["pytest"]' }, "-e '.[t]'"],
  [{ "pyproject.toml": `[project]\ndependencies = ["a>1; b<'3'", "--pre"]` }, `'a>1; b<'\\''3'\\'''`],
])("pip installs %j", (files, packages) => {
  expect(detect(files, "test_a.py")).toEqual({
    test: ".venv/bin/python -m pytest",
    setup: `python3 -m venv .venv && .venv/bin/python -m pip install ${packages} pytest`,
  });
});

test.each([
  ['[dependency-groups]\ndev = ["pytest"]', "", ""],
  ['[dependency-groups]\ntest = ["pytest>=8"]', " --group test", ""],
  ['[project.optional-dependencies]\ndev = ["pytest"]', " --extra dev", ""],
  ['[dependency-groups]\n"a;b" = ["pytest"]', "", " --with pytest"],
])("uv finds pytest in %j", (manifest, sync, run) => {
  expect(detect({ "pyproject.toml": manifest }, "uv.lock", "test_a.py")).toEqual({
    test: `uv run --no-sync${run} python -m pytest`,
    setup: `uv sync --frozen${sync}`,
  });
});
