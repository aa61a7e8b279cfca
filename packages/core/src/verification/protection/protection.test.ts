import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { classifier } from "./classify.ts";
import { restoreManifest } from "./manifest.ts";
import { traceTests } from "./trace.ts";

const classify = classifier({
  protect: ["./checks/"],
  executed: new Set(),
  vendored: new Set(["go/vendor"]),
});

test.each([
  ["test", "a.test.js src/a.spec.tsx test/a.js test.js src/__tests__/a.ts test_a.py a_test.go tests/a.rs"],
  ["test", "tests/Unit/ATest.php spec/a_spec.rb"],
  ["support", "test/helpers.js tests/common/mod.rs a/testdata/x src/a.snap test/fixtures/a/package.json"],
  ["runner", "vitest.config.ts jest.setup.js .mocharc.yml a/conftest.py pytest.py pytest/__main__.py x.pth"],
  ["runner", ".cargo/config.toml .npmrc node_modules/a/i.js .venv/lib/a.py patches/vitest+1.0.0.patch"],
  ["manifest", "package.json a/Cargo.toml tests/package.json"],
  ["test", "a/src/test/java/b/MathTest.java src/integrationTest/kotlin/MathIT.kt"],
  ["support", "src/test/java/Builders.java src/test/resources/a.json"],
  ["runner", ".mvn/maven.config gradle/wrapper/gradle-wrapper.jar tox.toml"],
  [null, "src/main/java/a/test/AbTest.java"],
  ["listed", "checks/a/.b"],
  [null, "src/testing-library/a.js latest.js contest.py src/ab-test.js src/ABTest.php src/target/a.rs"],
  [null, "go/vendor/a/a.go spec/api.yaml src/fixtures/a.js packages/test/src/a.js patches/lodash+4.patch"],
])("%s: %s", (expected, paths) => {
  for (const path of paths.split(" ")) expect(classify(path), path).toBe(expected);
});

const files = {
  "package.json": JSON.stringify({
    bin: "cli.js",
    scripts: { test: "npm run unit && eslint a.js && node cli.js", unit: "node -r ./pre check.js b.js" },
  }),
  "run.sh": "cd sub && python3 verify.py",
};

test.each([
  ["npm test", ["check.js", "pre.js"], ["a.js", "b.js", "cli.js"]],
  ["sh -e run.sh", ["run.sh", "sub/verify.py"], []],
  ["(cd api && python -m pytest)", ["api/pytest.py"], []],
  ["sh ./gradlew test", ["gradlew"], []],
  ["make test", ["Makefile"], []],
  ["npx mocha --require=./x.js", ["x.js"], []],
  ["node sum.js | grep 3", [], ["sum.js"]],
  ["node --check sum.js", [], ["sum.js"]],
])("what %s executes", async (command, executed, source) => {
  const trace = await traceTests(command, async (path) => files[path] ?? null);
  expect([...executed, ...source].filter((path) => trace.executed.has(path))).toEqual(executed);
});

test("a manifest keeps everything but its runner's keys", () => {
  const base = '[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-q"\n';
  const added = base.replace("[]", '["six"]');
  expect(restoreManifest("pyproject.toml", { base, commit: added }, [])).toBeNull();
  const { text } = restoreManifest("pyproject.toml", { base, commit: added.replace("-q", "-k no") }, []);
  expect(parse(text)).toEqual(parse(added));
  const cargo = { base: "[lib]\nx = 1\n", commit: "[lib]\nx = 2\ntest = false\n" };
  expect(restoreManifest("Cargo.toml", cargo, []).text.trim()).toBe("[lib]\nx = 2");
  const cfg = { base: "[a]\nx = 1\n", commit: "[tool:pytest]\naddopts = --co\n[a]\nx = 2\n" };
  expect(restoreManifest("setup.cfg", cfg, [])).toEqual({ text: "[a]\nx = 2\n" });
  expect(restoreManifest("package.json", { base: "{}", commit: "{" }, [])).toBe("base");
});
