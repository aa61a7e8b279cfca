import {
  type Detection,
  hasFile,
  inFolder,
  quote,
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

const configFiles = ["pyproject.toml", "setup.cfg", "tox.ini", ...requirementFiles];

export const pythonFiles: string[] = [...configFiles, "setup.py", "tox.toml", "manage.py"];

const VENV = "python3 -m venv .venv";
const PYTHON = ".venv/bin/python";

export function detectPython(repo: Repository): Detection | null {
  const manifest = readManifest(repo, "pyproject.toml");
  if (hasFile(repo, "uv.lock") || "uv" in tableAt(manifest, "tool")) return detectUv(repo, manifest);
  if (hasFile(repo, "poetry.lock") || "poetry" in tableAt(manifest, "tool"))
    return detectPoetry(repo, manifest);
  const packages = pipArguments(repo, manifest);
  if (needsTox(repo, manifest)) return { test: `${PYTHON} -m tox -e py`, setup: pipInstall(["tox"]) };
  const python = packages.length > 0 ? PYTHON : "python3";
  const django = djangoCommand(repo, python);
  if (!django && !hasPytestSuite(repo)) return null;
  const test = django ?? `${python} -m pytest`;
  return packages.length > 0
    ? { test, setup: pipInstall(django ? packages : [...packages, "pytest"]) }
    : { test };
}

function pipInstall(packages: string[]): string {
  return `${VENV} && ${PYTHON} -m pip install ${packages.map(quote).join(" ")}`;
}

function detectPoetry(repo: Repository, manifest: Table): Detection {
  const poetry = tableAt(manifest, "tool", "poetry");
  const groups = Object.entries(tableAt(poetry, "group")).map(([name, group]) => [
    name,
    Object.keys(tableAt(group, "dependencies")),
  ]);
  const group = listWithPytest({ ...tableAt(manifest, "dependency-groups"), ...Object.fromEntries(groups) });
  const extra = listWithPytest({
    ...tableAt(poetry, "extras"),
    ...tableAt(manifest, "project", "optional-dependencies"),
  });
  const django = djangoCommand(repo, PYTHON);
  const test = django ?? (hasPytestSuite(repo) ? `${PYTHON} -m pytest` : undefined);
  const lacksPytest = test && !django && !/\bpytest\b(?!\.ini|\])/.test(readText(repo, "pyproject.toml"));
  const setup = [
    // Left to itself, Poetry keeps an environment in its cache for every folder, or installs into the active one.
    `${VENV} && VIRTUAL_ENV="$PWD/.venv" poetry install --no-interaction`,
    group ? `--with ${group}` : extra && `--extras ${extra}`,
    !hasFile(repo, "poetry.lock") && "&& rm -f poetry.lock",
    lacksPytest && `&& ${PYTHON} -m pip install pytest`,
  ];
  return { test, setup: setup.filter(Boolean).join(" ") };
}

/** Where the project itself lists pytest, running that directly is quicker, and takes arguments. */
function needsTox(repo: Repository, manifest: Table): boolean {
  const ini = readText(repo, hasFile(repo, "tox.ini") ? "tox.ini" : "setup.cfg");
  const testenv = ini.split(/^(?=\[)/m).find((section) => section.startsWith("[testenv]")) ?? "";
  const toml = hasFile(repo, "tox.toml") ? readManifest(repo, "tox.toml") : tableAt(manifest, "tool", "tox");
  const hasCommands =
    /^commands\b/m.test(testenv) || "commands" in tableAt(toml, "env_run_base") || "legacy_tox_ini" in toml;
  const listsPytest =
    requirementFiles.some((path) => /^pytest\b/im.test(readText(repo, path))) ||
    listWithPytest({
      ...tableAt(manifest, "dependency-groups"),
      ...tableAt(manifest, "project", "optional-dependencies"),
    });
  return hasCommands && !listsPytest;
}

/** Django's own tests do not run under bare pytest. Its runner looks for them beneath the working folder. */
function djangoCommand(repo: Repository, python: string): string | undefined {
  const manage = ["manage.py", ...(hasFile(repo, ...configFiles) ? Object.keys(repo.contents) : [])].find(
    (path) => /^([^/]+\/)?manage\.py$/.test(path) && /django/i.test(readText(repo, path)),
  );
  if (!manage || isPytestConfigured(repo) || !repo.paths.some((path) => /(^|\/)test[^/]*\.py$/.test(path)))
    return undefined;
  const [folder = "", nested] = manage.split("/");
  return nested
    ? inFolder(folder, `${python.replace(/^\./, "../.")} manage.py test`)
    : `${python} manage.py test`;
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
  const test =
    djangoCommand(repo, "uv run --no-sync python") ??
    (hasPytestSuite(repo) ? `${run.join(" ")} python -m pytest` : undefined);
  return { test, setup: sync.join(" ") };
}

function hasPytestSuite(repo: Repository): boolean {
  const testFiles = repo.paths.filter((path) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path));
  if (isPytestConfigured(repo))
    return testFiles.length > 0 || repo.paths.some((path) => /^tests?\/.*\.py$/.test(path));
  if (hasFile(repo, "manage.py")) return false;
  if (hasFile(repo, "pyproject.toml", "setup.py", "uv.lock", ...requirementFiles))
    return testFiles.length > 0;
  // With no manifest, a test file further down belongs to a helper script or to vendored code.
  return testFiles.some((path) => /^(tests?\/|[^/]+$)/.test(path));
}

function isPytestConfigured(repo: Repository): boolean {
  return (
    hasFile(repo, "pytest.ini", "conftest.py") ||
    configFiles.some((path) => /^[^#\n]*\bpytest\b/m.test(readText(repo, path)))
  );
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
