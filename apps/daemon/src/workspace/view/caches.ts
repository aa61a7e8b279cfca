import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import {
  childrenOf,
  expandHome,
  isWithin,
  locate,
  makeFolder,
  pathsIn,
  readSmallFile,
  type Variables,
} from "./paths.ts";

/** What a command may write outside its folder, and what stays read-only in there. */
export type Opening = { writable: string[]; readOnly: string[]; made: string[] };

type Tool = {
  /** Its folders are made only where one of these is on PATH. */
  programs: string;
  /** Its usual folder, after the variable that moves it. */
  root: [variable: string | null, usual: string];
  caches: string[];
  /** Versions may be added to these, and those that are there cannot be changed. */
  installs?: string[];
  /** What it would run the next time that the user starts it. */
  settings?: string[];
};

const TOOLS: Tool[] = [
  { programs: "sh", root: [null, "~/.cache"], caches: ["."] },
  { programs: "npm", root: [null, "~/.npm"], caches: ["."] },
  { programs: "pnpm corepack", root: ["PNPM_HOME", "~/.local/share/pnpm"], caches: ["store"] },
  {
    programs: "pnpm",
    root: ["PNPM_HOME", "~/.local/share/pnpm"],
    caches: ["package-manager-store"],
    installs: [".tools"],
  },
  { programs: "pnpm", root: [null, "~/.local/state/pnpm"], caches: ["."] },
  { programs: "yarn corepack", root: [null, "~/.yarn/berry"], caches: ["."] },
  { programs: "bun", root: ["BUN_INSTALL", "~/.bun"], caches: ["install/cache"] },
  {
    programs: "volta",
    root: ["VOLTA_HOME", "~/.volta"],
    caches: ["."],
    settings: ["bin", "hooks.json", "tools/user", "tools/shared", "tools/image/packages"],
    installs: ["tools/image/node", "tools/image/npm", "tools/image/yarn"],
  },
  { programs: "mise", root: [null, "~/.local/state/mise"], caches: ["tracked-configs"] },
  { programs: "uv", root: [null, "~/.local/share/uv"], caches: [], installs: ["python"] },
  { programs: "poetry pipenv tox virtualenv", root: [null, "~/.local/share/virtualenv"], caches: ["."] },
  { programs: "pipenv", root: [null, "~/.local/share/virtualenvs"], caches: [], installs: ["."] },
  { programs: "hatch", root: [null, "~/.local/share/hatch"], caches: ["env"] },
  { programs: "pdm", root: [null, "~/.local/state/pdm"], caches: ["."] },
  { programs: "go", root: ["GOPATH", "~/go"], caches: ["pkg"] },
  { programs: "cargo", root: ["CARGO_HOME", "~/.cargo"], caches: ["registry", "git"] },
  {
    programs: "rustup",
    root: ["RUSTUP_HOME", "~/.rustup"],
    caches: ["."],
    settings: ["settings.toml"],
    installs: ["toolchains"],
  },
  { programs: "java", root: ["MAVEN_USER_HOME", "~/.m2"], caches: ["repository", "wrapper"] },
  {
    programs: "java",
    root: ["GRADLE_USER_HOME", "~/.gradle"],
    caches: ["."],
    settings: ["init.d", "init.gradle", "init.gradle.kts", "gradle.properties"],
  },
  { programs: "kotlinc", root: [null, "~/.konan"], caches: ["."] },
  { programs: "sbt", root: [null, "~"], caches: [".ivy2", ".sbt/boot"] },
  { programs: "dotnet", root: [null, "~"], caches: [".nuget/packages", ".local/share/NuGet", ".dotnet"] },
  { programs: "composer", root: ["COMPOSER_HOME", "~/.composer"], caches: ["cache"] },
  { programs: "bundle", root: [null, "~/.bundle"], caches: ["cache"] },
  { programs: "mix", root: [null, "~/.hex"], caches: ["."], settings: ["hex.config"] },
  { programs: "dart", root: [null, "~/.pub-cache"], caches: ["."], settings: ["bin", "global_packages"] },
];

const MOVED =
  /^(p?npm_config_(cache|cache_dir|store_dir)|YARN_(CACHE|GLOBAL)_FOLDER|(BUN_INSTALL|PIP|POETRY|COMPOSER|UV)_CACHE_DIR|GO(MOD)?CACHE|COREPACK_HOME|DENO_DIR|PLAYWRIGHT_BROWSERS_PATH)$/i;

/** The package managers' caches. A folder that is missing cannot be mounted, so it is made. */
export function openCaches(home: string, env: Variables): Opening {
  const folders = pathsIn(env, /^PATH$/);
  const isInstalled = (program: string): boolean => folders.some((each) => existsSync(join(each, program)));
  const moved = [...pathsIn(env, MOVED), ...movedByNpmrc(home)].filter((path) => !isWithin(home, path));
  const opening: Opening = { writable: moved, readOnly: [], made: moved.flatMap(makeFolder) };
  if (!existsSync(home)) return opening;

  for (const { programs, root, caches, installs = [], settings = [] } of TOOLS) {
    const chosen = root[0] && env[root[0]]?.split(":")[0];
    const base = chosen && isAbsolute(chosen) ? chosen : locate(root[1], home, env);
    const paths = [...caches, ...installs].map((path) => join(base, path));
    const missing = paths.filter((path) => !existsSync(path));
    if (missing.length > 0 && programs.split(" ").some(isInstalled))
      opening.made.push(...missing.flatMap(makeFolder));
    // These tools unpack in one folder and rename into another, which works only within one mount.
    opening.writable.push(...(caches.includes(".") ? [base] : paths));
    opening.readOnly.push(
      ...installs.flatMap((path) => childrenOf(join(base, path), /^\w.*\d|^(stable|beta|nightly)/)),
      ...settings.map((path) => join(base, path)),
    );
  }
  return opening;
}

/** Only the user's own file counts, as an agent can write the repository's. */
function movedByNpmrc(home: string): string[] {
  const settings = readSmallFile(join(home, ".npmrc")).matchAll(
    /^[ \t]*(?:cache|cache-dir|store-dir)[ \t]*=[ \t]*(~?\/.*\S)/gm,
  );
  return [...settings].map(([, path = ""]) => expandHome(path, home));
}
