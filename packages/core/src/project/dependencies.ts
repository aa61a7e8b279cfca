/** Names, at any depth, that survive the cleaning of the check folder. Yarn's `.pnp.*` are files. */
export const dependencyFolders: string[] = [
  "node_modules",
  ".yarn",
  ".pnp.cjs",
  ".pnp.loader.mjs",
  ".pnp.data.json",
  ".venv",
  "venv",
  "vendor",
  "target",
];

const setupInputNames = new Set([
  ...["package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc"],
  ...["pnpm-lock.yaml", "pnpm-workspace.yaml", ".pnpmfile.cjs"],
  ...["yarn.lock", ".yarnrc", ".yarnrc.yml", "bun.lock", "bun.lockb", "bunfig.toml"],
  ...["pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "uv.toml", ".python-version"],
  ...["poetry.lock", "pdm.lock", "Pipfile", "Pipfile.lock"],
  ...["Cargo.toml", "Cargo.lock", "go.mod", "go.sum", "go.work", "go.work.sum"],
  ...["composer.json", "composer.lock", "Gemfile", "Gemfile.lock"],
]);

/** Whether a change to this path, relative to the repository's root, calls for running setup again. */
export function isSetupInput(path: string): boolean {
  const [name = "", folder] = path.split("/").reverse();
  if (setupInputNames.has(name)) return true;
  if (name.endsWith(".patch")) return folder === "patches";
  return /\.(txt|in)$/.test(name) && (folder === "requirements" || /requirements|^constraints/.test(name));
}
