import { shellWord } from "../../text/shell-word.ts";
import {
  type Detection,
  hasFile,
  type Repository,
  readManifest,
  readText,
  type Table,
  tableAt,
} from "./repository.ts";

const requirementFiles = [
  "requirements.txt",
  "requirements-dev.txt",
  "requirements_dev.txt",
  "dev-requirements.txt",
  "requirements-test.txt",
  "requirements_test.txt",
  "test-requirements.txt",
];

export const pythonFiles: string[] = ["pyproject.toml", "setup.cfg", "tox.ini", ...requirementFiles];

export function detectPython(repo: Repository): Detection | null {
  const manifest = readManifest(repo, "pyproject.toml");
  if (hasFile(repo, "uv.lock") || "uv" in tableAt(manifest, "tool")) return detectUv(repo, manifest);
  if (!hasPytestSuite(repo)) return null;
  const packages = pipArguments(repo, manifest);
  if (packages.length === 0) return { test: "python3 -m pytest" };
  return {
    test: ".venv/bin/python -m pytest",
    setup: `python3 -m venv .venv && .venv/bin/python -m pip install ${packages.map(quote).join(" ")} pytest`,
  };
}

function detectUv(repo: Repository, manifest: Table): Detection {
  const group = listWithPytest(tableAt(manifest, "dependency-groups"));
  const extra = listWithPytest(tableAt(manifest, "project", "optional-dependencies"));
  const isInstalledByDefault =
    group === "dev" ||
    namesPytest(tableAt(manifest, "project").dependencies) ||
    namesPytest(tableAt(manifest, "tool", "uv")["dev-dependencies"]);
  const sync = ["uv sync"];
  const run = ["uv run --no-sync"];
  if (hasFile(repo, "uv.lock")) sync.push("--frozen");
  if ("workspace" in tableAt(manifest, "tool", "uv")) sync.push("--all-packages");
  if (!isInstalledByDefault) {
    if (group) sync.push(`--group ${group}`);
    else if (extra) sync.push(`--extra ${extra}`);
    else run.push("--with pytest");
  }
  if (!hasFile(repo, "uv.lock")) sync.push("&& rm -f uv.lock");
  const test = hasPytestSuite(repo) ? `${run.join(" ")} python -m pytest` : undefined;
  return { test, setup: sync.join(" ") };
}

function hasPytestSuite(repo: Repository): boolean {
  const isConfigured =
    hasFile(repo, "pytest.ini", "conftest.py") ||
    pythonFiles.some((path) => /^[^#\n]*\bpytest\b/m.test(readText(repo, path)));
  const testFiles = repo.paths.filter((path) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path));
  if (isConfigured) return testFiles.length > 0 || repo.paths.some((path) => /^tests?\/.*\.py$/.test(path));
  // Django's own tests do not run under bare pytest.
  if (hasFile(repo, "manage.py")) return false;
  if (hasFile(repo, "pyproject.toml", "setup.py", "uv.lock", ...requirementFiles))
    return testFiles.length > 0;
  // With no manifest, a test file further down belongs to a helper script or to vendored code.
  return testFiles.some((path) => /^(tests?\/|[^/]+$)/.test(path));
}

function pipArguments(repo: Repository, manifest: Table): string[] {
  const files = requirementFiles.filter((path) => /^[ \t]*[^\s#]/m.test(readText(repo, path)));
  const project = tableAt(manifest, "project");
  const extras = tableAt(project, "optional-dependencies");
  const groups = tableAt(manifest, "dependency-groups");
  const extra = listWithPytest(extras);
  // pip cannot install an application as a package, and reads groups only from 25.1, so these go by name.
  const isPackage =
    hasFile(repo, "setup.py") ||
    "build-system" in manifest ||
    ("name" in project && repo.paths.some((path) => /^src\/.*\.py$/.test(path)));
  const own = isPackage
    ? ["-e", extra ? `.[${extra}]` : "."]
    : [...requirementsIn(project.dependencies), ...requirementsIn(extras[extra ?? ""])];
  return [
    ...files.flatMap((path) => ["-r", path]),
    ...own,
    ...requirementsIn(groups[listWithPytest(groups) ?? ""]),
  ];
}

/** The name of the extra or group that brings pytest. It goes into a command, so it must be a plain word. */
function listWithPytest(lists: Table): string | undefined {
  return ["dev", "test", ...Object.keys(lists)].find(
    (name) => /^\w[\w.-]*$/.test(name) && namesPytest(lists[name]),
  );
}

function namesPytest(list: unknown): boolean {
  return requirementsIn(list).some((requirement) => /^pytest\b/i.test(requirement));
}

function requirementsIn(list: unknown): string[] {
  if (!Array.isArray(list)) return [];
  return list.filter((entry) => typeof entry === "string" && /^\w[ -~]*$/.test(entry));
}

function quote(word: string): string {
  return /^[\w.-]+$/.test(word) ? word : shellWord(word);
}
