import {
  type Detection,
  hasEntries,
  hasFile,
  type Repository,
  readManifest,
  type Table,
  tableAt,
} from "./repository.ts";

type Manager = { name: string; locks: string[]; config: string[]; locked: string; unlocked: string };

const npm: Manager = {
  name: "npm",
  locks: ["package-lock.json", "npm-shrinkwrap.json"],
  config: [],
  locked: "npm ci",
  unlocked: "npm install --no-package-lock",
};

// npm is last: beside another lock file, package-lock.json is usually the stray one.
const managers: Manager[] = [
  {
    name: "pnpm",
    locks: ["pnpm-lock.yaml"],
    config: ["pnpm-workspace.yaml"],
    locked: "pnpm install --frozen-lockfile",
    unlocked: "pnpm install --no-lockfile",
  },
  {
    name: "yarn",
    locks: ["yarn.lock"],
    config: [".yarnrc.yml"],
    locked: "yarn install --frozen-lockfile",
    unlocked: "yarn install --no-lockfile",
  },
  {
    name: "bun",
    locks: ["bun.lock", "bun.lockb"],
    config: ["bunfig.toml"],
    locked: "bun install --frozen-lockfile",
    unlocked: "bun install --no-save",
  },
  npm,
];

export function detectNode(repo: Repository): Detection | null {
  if (!hasFile(repo, "package.json")) return null;
  const manifest = readManifest(repo, "package.json");
  const declared = typeof manifest.packageManager === "string" ? manifest.packageManager : "";
  const manager =
    managers.find(({ name }) => declared.split("@")[0] === name) ??
    managers.find(({ locks }) => hasFile(repo, ...locks)) ??
    managers.find(({ config }) => hasFile(repo, ...config)) ??
    npm;
  const test = testCommand(repo, manifest, manager);
  const isLocked = hasFile(repo, ...manager.locks);
  if (manager.name === "yarn" && isBerry(repo, declared)) {
    // Berry runs no script before an install, even with no dependencies.
    if (isLocked) return { test, setup: "yarn install --immutable" };
    // Nor does it run one without a lock file, and an untracked one is removed before each test run.
    const setup = "yarn install --no-immutable";
    return { test: test && `${setup} && ${test}`, setup };
  }
  const install = isLocked ? manager.locked : manager.unlocked;
  return { test, setup: needsInstall(repo, manifest) ? install : undefined };
}

function testCommand(repo: Repository, manifest: Table, manager: Manager): string | undefined {
  const script = tableAt(manifest, "scripts").test;
  const hasScript = typeof script === "string" && !isPlaceholder(script);
  if (manager.name !== "bun") return hasScript ? `${manager.name} test` : undefined;
  // `bun test` is Bun's own runner and ignores the script.
  if (hasScript) return "bun run test";
  return repo.paths.some((path) => /[._](test|spec)\.[cm]?[jt]sx?$/.test(path)) ? "bun test" : undefined;
}

/** npm's "no test specified", or any script that only prints and exits, whose 0 would pass for a verdict. */
function isPlaceholder(script: string): boolean {
  return script
    .replace(/"[^"]*"|'[^']*'/g, "text")
    .split(/[;&|\n]/)
    .every((part) => /^((echo|exit|true|false|:)(\s|$)|$)/.test(part.trim()));
}

function isBerry(repo: Repository, declared: string): boolean {
  const major = /^yarn@(\d+)/.exec(declared)?.[1];
  return major === undefined ? hasFile(repo, ".yarnrc.yml") : Number(major) >= 2;
}

function needsInstall(repo: Repository, manifest: Table): boolean {
  const fields = [
    "dependencies",
    "devDependencies",
    "optionalDependencies",
    "peerDependencies",
    "workspaces",
  ];
  const scripts = tableAt(manifest, "scripts");
  return (
    fields.some((field) => hasEntries(manifest[field])) ||
    ["preinstall", "install", "postinstall"].some((name) => name in scripts) ||
    hasFile(repo, "pnpm-workspace.yaml")
  );
}
