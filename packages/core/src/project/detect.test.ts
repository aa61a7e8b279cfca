import { expect, test } from "vitest";
import { detectionFiles, detectSettings } from "./detect.ts";
import { noticeOutsidePaths } from "./detectors/outside-paths.ts";

function detect(files: Record<string, string | object>, ...empty: string[]) {
  const contents = Object.entries(files)
    .filter(([path]) => detectionFiles([path]).length > 0)
    .map(([path, value]) => [path, typeof value === "string" ? value : JSON.stringify(value)]);
  const { checks: _checks, ...commands } = detectSettings({
    paths: [...Object.keys(files), ...empty],
    contents: Object.fromEntries(contents),
  });
  return commands;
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

test.each(["{", "null", "[]", '{"scripts":null}'])(
  "the manifest %j is read, and hides no sound one",
  (text) => {
    const paths = ["package.json", "composer.json", "a/package.json", "pyproject.toml", "tox.toml"];
    const damaged = Object.fromEntries(paths.map((path) => [path, text]));
    expect(detectionFiles(paths)).toHaveLength(paths.length);
    expect(detect(damaged)).toStrictEqual({});
    expect(detect({ ...damaged, Makefile: "test:\n" })).toStrictEqual({ test: "make test" });
  },
);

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

test("projects in subfolders are found, and examples and inner packages are not", () => {
  const files = {
    "my web/package.json": app,
    "my web/inner/package.json": app,
    "examples/a/package.json": app,
  };
  expect(detect({ ...files, "services/api/go.mod": "module a" }, "services/api/a_test.go")).toEqual({
    test: "(cd 'my web' && npm test) && (cd services/api && go test ./...)",
    setup: "(cd 'my web' && npm install --no-package-lock)",
  });
  expect(detect({ ...files, "package.json": app }).test).toBe("npm test");
});

test.each([
  ["package-lock.json", "npm test --workspaces --if-present", "npm test -w ./packages/a"],
  ["pnpm-lock.yaml", "pnpm -r --no-bail test", "pnpm --filter ./packages/a --no-bail test"],
  ["bun.lock", "bun run --filter '*' test", "bun run --filter ./packages/a test"],
  ["yarn.lock", "(cd packages/a && yarn test)", "(cd packages/a && yarn test)"],
])("a workspace with %s and no root script", (lock, all, named) => {
  const files = {
    "package.json": { workspaces: ["packages/*", "!packages/old"] },
    ...(lock.startsWith("pnpm") && {
      "pnpm-workspace.yaml": "packages:\n  - packages/* # all\n  - '!packages/old'\ncatalog:\n  a: b",
    }),
    "packages/a/package.json": app,
    "packages/old/package.json": app,
  };
  expect(detect({ ...files, "packages/b/package.json": {} }, lock).test).toBe(all);
  expect(detect({ ...files, "packages/b/package.json": { scripts: { test: "exit 1" } } }, lock).test).toBe(
    named,
  );
});

const django = { "manage.py": "import django", "requirements.txt": "django" };
const poetry = '[tool.poetry.group.qa.dependencies]\npytest = "8"';

test.each([
  [{ "pyproject.toml": poetry }, "test_a.py", ".venv/bin/python -m pytest", "--with qa && rm -f poetry.lock"],
  [
    { "tox.ini": "[testenv]\ncommands = pytest" },
    "test_a.py",
    ".venv/bin/python -m tox -e py",
    "install tox",
  ],
  [django, "shop/tests.py", ".venv/bin/python manage.py test", "install -r requirements.txt"],
  [
    { ...django, "pytest.ini": "" },
    "shop/test_a.py",
    ".venv/bin/python -m pytest",
    "requirements.txt pytest",
  ],
  [
    { "src/manage.py": "django", "requirements.txt": "a" },
    "src/tests.py",
    "(cd src && ../.venv/bin/python manage.py test)",
    ".txt",
  ],
])("Python with %j", (files, path, test, setupEnd) => {
  const found = detect(files, path);
  expect([found.test, found.setup.slice(-setupEnd.length)]).toEqual([test, setupEnd]);
});

test.each([
  ["pom.xml", "mvn -B clean test"],
  ["pom.xml mvnw .mvn/wrapper/maven-wrapper.properties", "sh ./mvnw -B clean test"],
  ["build.gradle.kts gradlew", "gradle --no-daemon test"],
  ["settings.gradle gradlew gradle/wrapper/gradle-wrapper.jar", "sh ./gradlew --no-daemon test"],
])("%s", (paths, test) => {
  expect(detect({}, ...paths.split(" "), "core/src/test/java/ATest.java")).toEqual({ test });
  expect(detect({}, ...paths.split(" "), "src/main/java/A.java")).toEqual({});
});

test.each([
  ["package.json", '{"dependencies": {"a": "file:../sibling"}}', true],
  ["packages/a/package.json", '{"dependencies": {"a": "link:../../../sibling"}}', true],
  ["packages/a/package.json", '{"dependencies": {"a": "file:../sibling", "b": "file:../.."}}', false],
  ["Cargo.toml", 'a = { path = "../sibling" }', true],
  ["pyproject.toml", '# a = { path = "../sibling" }', false],
  ["requirements.txt", "-e ../sibling[dev]", true],
  ["go.mod", "replace a => ../sibling", true],
])("%s with %s leaves the repository: %s", (path, text, leaves) => {
  const notices = noticeOutsidePaths({ paths: [path], contents: { [path]: text } });
  expect(notices).toEqual(
    leaves ? [expect.stringMatching(`^${path} depends on [./]+sibling, which is outside`)] : [],
  );
});

test("a workspace builds the packages that a tested one imports by a file that is not committed", () => {
  const library = (name, more) => ({ name, main: "./dist/index.js", scripts: { build: "tsc" }, ...more });
  const workspace = (scripts = {}) => ({
    "package.json": { workspaces: ["p/*"], scripts },
    "p/app/package.json": { ...app, dependencies: { ui: "*", plain: "*" } },
    "p/ui/package.json": library("ui", { dependencies: { core: "*" } }),
    "p/core/package.json": library("core", { main: undefined, exports: { ".": { import: "./out/a.mjs" } } }),
    "p/plain/package.json": library("plain"),
    "p/site/package.json": library("site"),
  });
  expect(detect(workspace(), "p/plain/dist/index.js").build).toBe(
    "(cd p/core && npm run build) && (cd p/ui && npm run build)",
  );
  expect(detect(workspace({ test: "turbo run test" })).build).toBeUndefined();
});

test.each([
  [{ test: "node --test dist/" }, [], "npm run build"],
  [{ test: "mocha './build/**/*.test.js'" }, [], "npm run build"],
  [{ test: "mocha lib/" }, ["lib/a.test.js"], undefined],
  [{ test: "tsc && node --test dist/" }, [], undefined],
  [{ test: "node --test dist/", pretest: "npm run build" }, [], undefined],
  [{ test: "jest --testPathIgnorePatterns e2e/ dist/" }, [], undefined],
  [{ test: "vitest run --exclude 'dist/**'" }, [], undefined],
  [{ test: "vitest run src/lib/" }, [], undefined],
])("the scripts %j beside %j need the build %s", (scripts, paths, build) => {
  const manifest = JSON.stringify({ scripts: { build: "tsc", ...scripts } });
  expect(detect({ "package.json": manifest }, ...paths).build).toBe(build);
});

test.each([
  [{}, ["spec/a_spec.rb"], "bundle exec rspec"],
  [{ Rakefile: "Rake::TestTask.new" }, ["spec/a_spec.rb"], "bundle exec rake test"],
  [{ Rakefile: "Minitest::TestTask.create" }, ["test/test_a.rb"], "bundle exec rake test"],
  [{}, ["config/application.rb", "test/models/a_test.rb"], "bundle exec rails test"],
  [{}, ["_config.yml"], undefined],
])("Ruby with %j and %j", (files, paths, command) => {
  expect(detect(files, "Gemfile", ...paths).test).toBe(command);
});
