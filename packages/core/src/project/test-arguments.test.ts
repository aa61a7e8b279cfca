import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { withTestArguments } from "./test-arguments.ts";

test.each([
  "pytest -x",
  "lint && pytest -x",
  "lint; pytest -x;",
  "lint\npytest -x\n",
  "pytest -x | tee log",
  "pytest -x 2>&1 | tap-spec | tail -5",
  "yes | pytest -x",
  "find . -name '*.t' | xargs prove -x",
  "pytest -x > log 2>&1",
  "pytest -x # all && more",
  "(cd api && pytest -x) > log",
  "{ lint; pytest -x; } | tee log",
  "TZ=UTC pytest $(ls a; ls b) 'é😀;' -x",
  "pytest -x <<END\ninput\nEND",
  "pytest -x || exit 1",
  "pytest -x || { echo failed; exit 1; }",
  "pytest -x; status=$?; exit $status",
  "pytest -x & wait",
  "for d in a b; do pytest $d -x; done",
  "if [ -f a ]; then jest -x; else pytest -x; fi",
  "npm test -- --run -x",
  "npm run lint && pnpm test -x",
  `sh -c 'pytest "$@"' sh -x`,
])("puts -x back into %j", (expected) => {
  expect(withTestArguments(expected.replaceAll(" -x", ""), ["-x"])).toEqual({ script: expected });
});

test.each(["npm test", "CI=1 timeout 60 npm run test:unit", "composer test", "python -m tox -e py"])(
  "gives %s a --",
  (script) => {
    expect(withTestArguments(script, ["-x"])).toEqual({ script: `${script} -- -x` });
  },
);

test("a real shell gets each argument as it was given", () => {
  const args = ["a b", "it's", "$HOME", "`id`", "*", "", "; exit 3", "#", "\n", "2"];
  const { script } = withTestArguments("true && printf '%s|'>&1 # note", args);
  expect(execFileSync("sh", ["-c", script], { encoding: "utf8" })).toBe(`${args.join("|")}|`);
});

test.each(["bash -ec 'lint && pytest'", "pytest 'open", "exit 0"])("refuses arguments for %j", (script) => {
  expect(withTestArguments(script, ["-x"])).toHaveProperty("error");
  expect(withTestArguments(script, [])).toEqual({ script });
});

test.each([
  ["(cd api && pytest) && (cd web && npm test)", "-x ./api/test_a.py", "(cd api && pytest -x test_a.py)"],
  [
    "(cd api && pytest) && (cd web && npm test)",
    "api web/a.js",
    "(cd api && pytest) && (cd web && npm test -- a.js)",
  ],
  ["cd api && lint && pytest", "api/test_a.py", "cd api && lint && pytest test_a.py"],
  ["(cd api && pytest)", "test_a.py", "(cd api && pytest test_a.py)"],
  ["pnpm -r --no-bail test", "-t adds", "pnpm -r --no-bail test -t adds"],
  [
    "npm test --workspaces",
    "packages/a/b.test.js",
    '{ (cd packages/a && npm run test -- "$PWD"/b.test.js); }',
  ],
])("%s with %s runs where the paths are", (script, args, expected) => {
  expect(withTestArguments(script, args.split(" "))).toEqual({ script: expected });
});
