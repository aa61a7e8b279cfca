/** `test`: a runner collects it. `support`: tests read it. `runner`: it decides what runs, and how. */
export type PathClass = "test" | "support" | "runner";

const SCRIPT = /\.[cm]?[jt]sx?$/;
const TEST_FOLDER = /^([Tt]ests?|__tests__|e2e)$/;
const DATA_FOLDER = /^(__fixtures__|__mocks__|__snapshots__|__image_snapshots__|testdata)$/;
const FIXTURE_FOLDER = /^_*(fixtures?|snapshots?|golden)$/i;
const HELPER = /(^|[._-])(helpers?|support|utils?|common|mocks?|stubs?|fakes?|fixtures?|factories)([._-]|$)/i;
const SOURCE_FOLDER = /^(src|lib|app|bin|cmd|pkg|internal)$/;
const PACKAGES_FOLDER = /^(packages|apps|crates)$/;

const RUNNER_NAMES = [
  /^(vitest|vite|jest|ava|playwright|cypress|babel|nyc|karma)([.-][\w-]+)*\.conf(ig)?(\.[\w-]+)*\.(json|[cm]?[jt]s)$/,
  /^(vitest|jest|mocha)[.-](setup|workspace|projects|preset|global-?[sS]etup)(\.[\w-]+)+$/,
  /^(setup-?(tests?|jest|vitest)|tests?[.-]setup)\.[cm]?[jt]sx?$/i,
  /^\.(mocharc|taprc|babelrc|nycrc|c8rc|coveragerc|rspec|npmrc)(\.\w+)?$/,
  /^(mocha\.opts|conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|junit-platform\.properties|noxfile\.py|(site|user)customize\.py)$/,
  /^(phpunit(\.dist)?\.xml(\.dist)?|Pest\.php|(spec|rails)_helper\.rb)$/,
  /\.pth$/,
];
const RUNNER_PATHS = [
  /(^|\/)(\.mvn|gradle\/wrapper)\//,
  /^(_?pytest|pluggy|unittest)(\.pyc?$|\/)/,
  /(^|\/)(\.cargo\/config(\.toml)?|\.config\/nextest\.toml)$/,
  /(^|\/)patches\/@?(vitest|vite|jest|mocha|ava|tap|chai|expect|playwright|pytest|phpunit)([+@_.-][^/]*)?\.patch$/,
];
const JVM_SOURCE_SET = /(?:^|\/)src\/(\w+)\/(?:java|kotlin|groovy|scala)\//;
const JVM_TEST = /^(Test[A-Z].*|.*(Tests?|TestCase|IT|Spec))\.(java|kt|groovy|scala)$/;
const SETUP_NAME = /^((global[.-]?)?(setup|teardown)\.[cm]?[jt]sx?|bootstrap\.php)$/i;

/** What a path is by its name alone. Null for source. */
export function classByName(path: string): PathClass | null {
  const folders = path.split("/");
  const name = folders.pop() ?? "";
  if (isFixture(path)) return isTestName(name) ? "test" : "support";
  if (RUNNER_NAMES.some((rule) => rule.test(name)) || RUNNER_PATHS.some((rule) => rule.test(path)))
    return "runner";
  if (isTestName(name)) return "test";
  // In Maven's layout the source set decides, whatever a package is called.
  const sourceSet = JVM_SOURCE_SET.exec(path)?.[1];
  if (sourceSet)
    return /^test|Test$|^it$/.test(sourceSet) ? (JVM_TEST.test(name) ? "test" : "support") : null;
  const inside = belowTestFolder(folders);
  if (inside) return classInTestFolder(inside, name);
  if (/\.(snap|snapshot|ambr)$/.test(name)) return "support";
  if (folders.includes("spec") && name.endsWith(".rb")) return name.endsWith("_spec.rb") ? "test" : "support";
  // node:test would collect src/ab-test.js too, but among source such a name is more often a feature's.
  if (isInSourceFolder(path) || !SCRIPT.test(name) || !/^tests?[.-]|-test\.\w+$/.test(name)) return null;
  return HELPER.test(name) ? "support" : "test";
}

export function isFixture(path: string): boolean {
  const folders = path.split("/").slice(0, -1);
  if (folders[0] === "fixtures" || folders.some((folder) => DATA_FOLDER.test(folder))) return true;
  const inside = belowTestFolder(folders) ?? (folders[0] === "spec" ? folders : []);
  return inside.some((folder) => FIXTURE_FOLDER.test(folder));
}

export function isInSourceFolder(path: string): boolean {
  return path
    .split("/")
    .slice(0, -1)
    .some((folder) => SOURCE_FOLDER.test(folder));
}

/** Jest applies some of these to tests that never ask for them. */
export function isMock(path: string): boolean {
  return /(^|\/)__mocks__\//.test(path);
}

export function isSnapshot(path: string): boolean {
  return /\.(snap|snapshot|ambr)$|(^|\/)(__(image_)?snapshots__|[^/]+-snapshots)\//.test(path);
}

function isTestName(name: string): boolean {
  return /(\.spec|[._]test)(-d)?\.[cm]?[jt]sx?$|_test\.(py|go)$|^test_.*\.py$|^tests\.(py|rs)$/.test(name);
}

/** The folders beneath the first test folder. A workspace's package may be called `test`. */
function belowTestFolder(folders: string[]): string[] | null {
  const index = folders.findIndex(
    (folder, at) => TEST_FOLDER.test(folder) && !PACKAGES_FOLDER.test(folders[at - 1] ?? ""),
  );
  return index === -1 ? null : folders.slice(index + 1);
}

function classInTestFolder(folders: string[], name: string): PathClass | null {
  if (/^readme(\.md)?$/i.test(name)) return null;
  if (SETUP_NAME.test(name)) return "runner";
  if (/(Test\.php|_(spec|test)\.rb|\.bats)$/.test(name) || JVM_TEST.test(name)) return "test";
  if (name.endsWith(".rs")) return folders.length === 0 || name === "main.rs" ? "test" : "support";
  const isHelper = name.startsWith("_") || [...folders, name].some((part) => HELPER.test(part));
  return SCRIPT.test(name) && !isHelper ? "test" : "support";
}
