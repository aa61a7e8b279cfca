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

test.each(["npm test", "CI=1 timeout 60 npm run test:unit", "composer test"])("gives %s a --", (script) => {
  expect(withTestArguments(script, ["-x"])).toEqual({ script: `${script} -- -x` });
});

test("a real shell gets each argument as it was given", () => {
  const args = ["a b", "it's", "$HOME", "`id`", "*", "", "; exit 3", "#", "\n", "2"];
  const { script } = withTestArguments("true && printf '%s|'>&1 # note", args);
  expect(execFileSync("sh", ["-c", script], { encoding: "utf8" })).toBe(`${args.join("|")}|`);
});

test.each(["bash -ec 'lint && pytest'", "pytest 'open", "exit 0"])("refuses arguments for %j", (script) => {
  expect(withTestArguments(script, ["-x"])).toHaveProperty("error");
  expect(withTestArguments(script, [])).toEqual({ script });
});
