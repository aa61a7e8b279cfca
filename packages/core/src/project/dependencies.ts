/** Where package managers and build tools keep what they fetch, at any depth. Yarn's `.pnp.*` are files. */
export const dependencyFolders: string[] = [
  "node_modules",
  ".yarn",
  ".pnp.cjs",
  ".pnp.loader.mjs",
  ".pnp.data.json",
  ".venv",
  "venv",
  ".tox",
  "vendor",
  "vendor/bundle",
  "target",
];

const setupInputNames = new Set([
  ...["package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc"],
  ...["pnpm-lock.yaml", "pnpm-workspace.yaml", ".pnpmfile.cjs"],
  ...["yarn.lock", ".yarnrc", ".yarnrc.yml", "bun.lock", "bun.lockb", "bunfig.toml"],
  ...["pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "uv.toml", ".python-version"],
  ...["poetry.lock", "poetry.toml", "tox.ini", "tox.toml", "pdm.lock", "Pipfile", "Pipfile.lock"],
  ...["Cargo.toml", "Cargo.lock", "go.mod", "go.sum", "go.work", "go.work.sum"],
  ...["composer.json", "composer.lock", "Gemfile", "Gemfile.lock"],
  ...["binding.gyp", "schema.prisma"],
  ...[".nvmrc", ".node-version", ".ruby-version", ".tool-versions", "mise.toml", "rust-toolchain.toml"],
]);

/** Whether a change to this path, relative to the repository's root, calls for running setup again. */
export function isSetupInput(path: string): boolean {
  const [name = "", folder] = path.split("/").reverse();
  if (setupInputNames.has(name)) return true;
  if (name.endsWith(".patch")) return folder === "patches";
  return /\.(txt|in)$/.test(name) && (folder === "requirements" || /requirements|^constraints/.test(name));
}

/**
 * Whether setup may have left its work outside the folder, in a place that belongs to the folder's path or that
 * the next setup overwrites. Python's installers do, unless they fill a virtual environment inside it.
 */
export function mayInstallOutside(setup: string, tracked: string[], made: string[]): boolean {
  const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
  if (made.some((path) => /venv|^\.?env$/.test(nameOf(path)))) return false;
  if (/\b(pip\d?|poetry|pipenv|hatch|pdm|conda|mamba)\b/.test(setup)) return true;
  const isPython = tracked.some((path) => /^(pyproject\.toml|setup\.py|Pipfile)$/.test(path));
  return isPython && !made.some((path) => dependencyFolders.includes(nameOf(path)));
}

/** For a disk that does not record reads: whether setup only downloads what the manifests list. */
export function onlyDownloads(setup: string, packageFiles: string[]): boolean {
  const download = /^((npm|pnpm|yarn|bun) (ci|install)|cargo fetch|go mod download)( --?[\w=-]+)*$/;
  const buildsOrCopies = /"(pre|post)?(install|prepare)"\s*:\s*"(?!husky( install)?")|"file:|"injected"/;
  return download.test(setup.trim()) && !packageFiles.some((text) => buildsOrCopies.test(text));
}
