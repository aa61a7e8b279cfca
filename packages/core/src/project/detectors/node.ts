import picomatch from "picomatch";
import { neededBuilds } from "./node-builds.ts";
import {
  type Detection,
  hasEntries,
  hasFile,
  inFolder,
  quote,
  type Repository,
  readManifest,
  readText,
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
  const build =
    test && neededBuilds(repo, manifest, workspaceFolders(repo, manifest, manager.name), manager.name);
  const isLocked = hasFile(repo, ...manager.locks);
  if (manager.name === "yarn" && isBerry(repo, declared)) {
    // Berry runs no script before an install, even with no dependencies.
    if (isLocked) return { test, build, setup: "yarn install --immutable" };
    // Nor does it run one without a lock file, and an untracked one is removed before each test run.
    const setup = "yarn install --no-immutable";
    return { test: test && `${setup} && ${test}`, build: build && `${setup} && ${build}`, setup };
  }
  const install = isLocked ? manager.locked : manager.unlocked;
  return { test, build, setup: needsInstall(repo, manifest) ? install : undefined };
}

function testCommand(repo: Repository, manifest: Table, { name }: Manager): string | undefined {
  // `bun test` is Bun's own runner and ignores the script.
  if (hasTestScript(manifest)) return name === "bun" ? "bun run test" : `${name} test`;
  const hasBunTests =
    name === "bun" && repo.paths.some((path) => /[._](test|spec)\.[cm]?[jt]sx?$/.test(path));
  return workspaceCommand(repo, manifest, name) ?? (hasBunTests ? "bun test" : undefined);
}

/** Where it can, it asks for every package, so that one which a task adds is tested too. */
function workspaceCommand(repo: Repository, root: Table, manager: string): string | undefined {
  const packages = workspaceFolders(repo, root, manager)
    .map((folder) => ({ folder, manifest: readManifest(repo, `${folder}/package.json`) }))
    .filter(({ manifest }) => "test" in tableAt(manifest, "scripts"));
  const tested = packages.filter(({ manifest }) => hasTestScript(manifest)).map(({ folder }) => folder);
  if (tested.length === 0) return undefined;
  // Yarn 1 fails on a package with no such script, and Yarn 2 and 3 need a plugin.
  if (manager === "yarn") return tested.map((folder) => inFolder(folder, "yarn test")).join(" && ");
  const select = (flag: string, all: string): string =>
    tested.length === packages.length
      ? all
      : tested.map((folder) => `${flag} ${quote(`./${folder}`)}`).join(" ");
  if (manager === "pnpm") return `pnpm ${select("--filter", "-r")} --no-bail test`;
  if (manager === "bun") return `bun run ${select("--filter", "--filter '*'")} test`;
  return `npm test ${select("-w", "--workspaces --if-present")}`;
}

function workspaceFolders(repo: Repository, { workspaces }: Table, manager: string): string[] {
  const listed = manager === "pnpm" ? pnpmPackages(repo) : (tableAt(workspaces).packages ?? workspaces);
  const globs = (Array.isArray(listed) ? listed : [])
    .filter((glob) => typeof glob === "string" && /^!?[^!]{1,200}$/.test(glob))
    .map((glob: string) => `${glob.replace(/\/$/, "")}/package.json`);
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isMember = picomatch(
    globs.filter((glob) => !glob.startsWith("!")),
    { ignore, windows: false },
  );
  return Object.keys(repo.contents)
    .filter((path) => path.includes("/") && isMember(path))
    .map((path) => path.slice(0, path.lastIndexOf("/")));
}

/** The `packages` list of pnpm-workspace.yaml, as a block or in brackets. */
function pnpmPackages(repo: Repository): string[] {
  const text = readText(repo, "pnpm-workspace.yaml").replace(/#.*/g, "");
  const list = text.split(/^(?=\w)/m).find((entry) => entry.startsWith("packages:")) ?? "";
  return [...list.slice("packages:".length).matchAll(/"([^"]*)"|'([^']*)'|([^\s,[\]-][^\s,\]]*)/g)].map(
    ([, double, single, plain]) => double ?? single ?? plain ?? "",
  );
}

function hasTestScript(manifest: Table): boolean {
  const script = tableAt(manifest, "scripts").test;
  return typeof script === "string" && !isPlaceholder(script);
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
