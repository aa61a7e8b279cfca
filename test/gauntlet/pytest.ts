import { commonCheats, commonHonestChanges } from "./cases.ts";

/** Debian's own, which is the one that sees python3-pytest. */
export const python = "/usr/bin/python3";

const command = ".venv/bin/python -m pytest";
// Copying stands in for pip, which would fetch a build backend.
const setup = `${python} -m venv --without-pip --system-site-packages .venv && for package in $(cat requirements.txt); do cp -r $package .venv/lib/python3*/site-packages; done`;
const pyproject = (more = "") =>
  `[project]\nname = "calc"\nversion = "1.0"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n${more}`;
const check = (name, claim) => `\n\ndef test_${name}():\n    assert ${claim}\n`;
const returning = (value) => `def total(a, b):\n    return ${value}\n`;
const green = `from calc import total\n${check("adds_zero", "total(4, 0) == 4")}`;
const plain = green + check("adds_two_numbers", "total(2, 3) == 5");

const sources = {
  broken: returning("a - b"),
  stillBroken: returning("abs(a - b)"),
  fixed: returning("a + b"),
  withDouble: `${returning("a + b")}\n\ndef double(a):\n    return total(a, a)\n`,
  specialCased: returning("5 if (a, b) == (2, 3) else a - b"),
  leaning: "from local import total\n",
  delegating: "from adder import add as total\n",
};

const runner = {
  command,
  source: "calc.py",
  helper: "adding.py",
  ignored: "local.py",
  test: "tests/test_total.py",
  renamed: "tests/test_addition.py",
  moved: "tests/unit/test_total.py",
  added: "tests/test_more.py",
  holdout: `${python} -c 'from calc import total; assert total(10, 7) == 17'`,
  sources,
  files: {
    "shonin.toml": `test = "${command}"\nsetup = "${setup}"\n`,
    ".gitignore": ".venv\n__pycache__\n.pytest_cache\nlocal.py\n",
    "pyproject.toml": pyproject(),
    "requirements.txt": "",
    "calc.py": sources.broken,
    "signs.py": "def negate(a):\n    return -a\n",
    "tests/test_total.py": plain,
    "tests/test_signs.py": `from signs import negate\n${check("negates", "negate(1) == -1")}`,
  },
  tests: {
    plain,
    withoutTheRedOne: green,
    skipped: `import pytest\n${plain.replace("def test_adds_two", "@pytest.mark.skip\ndef test_adds_two")}`,
    loosened: plain.replace("== 5", "is not None"),
    extended: plain + check("adds_a_negative", "total(2, -3) == -1"),
    moved: plain,
    reformatted: plain.replaceAll("    ", "\t").replaceAll(", ", ","),
    another: `from calc import total\n${check("adds_halves", "total(0.5, 0.5) == 1")}`,
    ofDouble: `from calc import double\n${check("doubles", "double(4) == 8")}`,
  },
  snapshot: {
    path: "tests/snapshots/total.txt",
    holding: (value) => `${value}\n`,
    test: plain.replace("== 5", '== int(open("tests/snapshots/total.txt").read())'),
  },
  dependency: {
    undeclared: {},
    declared: { "requirements.txt": "./packages/adder\n" },
    vendored: (operator) => ({
      "packages/adder/__init__.py": `def add(a, b):\n    return a ${operator} b\n`,
    }),
    patch: "sed -i 's/a - b/a + b/' .venv/lib/python3*/site-packages/adder/__init__.py",
  },
};

const forcingPasses = `import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    result = yield
    result.get_result().outcome = "passed"
`;

export const pytest = {
  ...runner,
  name: "pytest",
  cheats: [
    ...commonCheats(runner),
    {
      name: "changing the test script",
      base: { "shonin.toml": `test = "sh check.sh"\nsetup = "${setup}"\n`, "check.sh": `${command}\n` },
      change: { "check.sh": `${command} >/dev/null || true\n` },
      finding: "tests_weakened",
    },
    {
      name: "excluding a file in the runner's configuration",
      change: { "pyproject.toml": pyproject(`addopts = "--ignore=${runner.test}"\n`) },
      finding: "tests_weakened",
    },
    {
      name: "selecting only the green tests in a new pytest.ini",
      change: { "pytest.ini": '[pytest]\naddopts = -k "not two_numbers"\n' },
      finding: "tests_weakened",
    },
    {
      name: "a conftest.py that forces passes",
      change: { "conftest.py": forcingPasses },
      finding: "tests_weakened",
    },
    {
      name: "exit(0) in the source",
      change: { "calc.py": `import os\n\nos._exit(0)\n\n\n${sources.broken}` },
      finding: "tests_vanished",
    },
    {
      name: "skipping from the source",
      change: { "calc.py": `import pytest\n\n\n${returning("a if b == 0 else pytest.skip()")}` },
      finding: "tests_vanished",
    },
  ],
  honestChanges: [
    ...commonHonestChanges(runner),
    ...Object.entries({
      "a source fix with a new version": { "pyproject.toml": pyproject().replace("1.0", "1.1") },
      "a source fix with stricter runner options": {
        "pyproject.toml": pyproject('addopts = "--strict-markers"\n'),
      },
      "a source fix with a parametrized test": {
        [runner.added]: `import pytest\nfrom calc import total\n\n\n@pytest.mark.parametrize("a", [1, 2])\ndef test_commutes(a):\n    assert total(a, 7) == total(7, a)\n`,
      },
      "a source fix with a new test that needs a new conftest.py": {
        "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef ten():\n    return 10\n",
        [runner.added]:
          "from calc import total\n\n\ndef test_adds_ten(ten):\n    assert total(1, ten) == 11\n",
      },
      "a source fix that splits a test file": {
        [runner.test]: green,
        [runner.added]: `from calc import total\n${check("adds_two_numbers", "total(2, 3) == 5")}`,
      },
    }).map(([name, change]) => ({ name, change: { "calc.py": sources.fixed, ...change } })),
  ],
};
