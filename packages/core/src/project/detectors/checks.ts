import { makeTargets } from "./make.ts";
import {
  type Detection,
  hasFile,
  type Repository,
  readManifest,
  readText,
  type Table,
  tableAt,
} from "./repository.ts";

type Kind = "lint" | "types" | "format";
type Checks = Partial<Record<Kind, string | false>>;

const scriptNames: Record<Kind, string[]> = {
  lint: ["lint:check", "check:lint", "lint", "eslint", "cs"],
  types: [
    "typecheck",
    "type-check",
    "check-types",
    "check:types",
    "types:check",
    "lint:types",
    "test:types",
    "types",
    "phpstan",
  ],
  format: [
    "format:check",
    "check:format",
    "check-format",
    "fmt:check",
    "lint:format",
    "prettier:check",
    "format",
    "fmt",
  ],
};
const kinds = Object.keys(scriptNames) as Kind[];

/** Such a script mends what it finds and exits 0, or never ends. */
const writesOrWatches = /--(fix|write|apply|watch)\b(?!-dry-run)|\s-w\b/;
const onlyChecks = /--(check|list-different|dry-run|test)\b|\s-[cl]\b|\bcheck\b|\bci\b/;

/** Lint, type and format commands that the project itself uses. `found` is how it is set up and tested. */
export function detectChecks(repo: Repository, found: Detection): Record<string, string> {
  const all = [
    nodeChecks(repo, found),
    pythonChecks(repo, found),
    goChecks(repo),
    rustChecks(repo),
    phpChecks(repo),
    rubyChecks(repo),
  ];
  const byMake =
    all.some(({ lint }) => lint !== undefined) || !makeTargets(repo).includes("lint")
      ? {}
      : { lint: "make lint" };
  const joined = kinds.map((kind) => [
    kind,
    [...all, byMake as Checks].flatMap((each) => each[kind] || []).join(" && "),
  ]);
  return Object.fromEntries(joined.filter(([, command]) => command));
}

/** A script's name, with those of every script that it runs. */
export function scriptsReachedBy(scripts: Table, command: string): string[] {
  const reached = new Set<string>();
  for (const pending = [command]; pending.length > 0; ) {
    const words = pending.pop()?.match(/[\w:.*-]+/g) ?? [];
    const isNamed = (name: string): boolean =>
      words.some(
        (word) =>
          [name, `npm:${name}`].includes(word) || (word.endsWith(":*") && name.startsWith(word.slice(0, -1))),
      );
    for (const name of Object.keys(scripts)) {
      if (reached.has(name) || !(isNamed(name) || isNamed(name.replace(/^(pre|post)/, "")))) continue;
      reached.add(name);
      pending.push(String(scripts[name]));
    }
  }
  return [...reached];
}

/** False where the test script runs it already. */
function fromScripts(scripts: Table, run: string): Checks {
  const bodyOf = (name: string): string =>
    scriptsReachedBy(scripts, name)
      .map((each) => scripts[each])
      .join("\n");
  const inTests = scriptsReachedBy(scripts, "test");
  const entries = kinds.flatMap((kind) => {
    const name = scriptNames[kind].find(
      (each) =>
        each in scripts &&
        !writesOrWatches.test(bodyOf(each)) &&
        (kind !== "format" || onlyChecks.test(bodyOf(each))),
    );
    return name === undefined ? [] : [[kind, !inTests.includes(name) && `${run} ${name}`]];
  });
  return Object.fromEntries(entries);
}

function nodeChecks(repo: Repository, { setup = "", test = "" }: Detection): Checks {
  const manifest = readManifest(repo, "package.json");
  const scripts = tableAt(manifest, "scripts");
  const manager = /\b(pnpm|yarn|bun) /.exec(`${setup} ${test}`)?.[1] ?? "npm";
  const installed = { ...tableAt(manifest, "dependencies"), ...tableAt(manifest, "devDependencies") };
  const named = fromScripts(scripts, `${manager} run`);
  const covered = scriptsReachedBy(scripts, ["test", ...Object.values(named)].join(" "))
    .map((name) => scripts[name])
    .join("\n");
  const tool = (dependency: string, config: RegExp, command: string): string | undefined =>
    dependency in installed &&
    repo.paths.some((path) => config.test(path)) &&
    !covered.includes(command.split(" ")[0] ?? "")
      ? `${manager === "yarn" ? "yarn run " : "node_modules/.bin/"}${command}`
      : undefined;
  return {
    lint:
      tool("eslint", /^(\.eslintrc(\.\w+)?|eslint\.config\.\w+)$/, "eslint .") ??
      tool("@biomejs/biome", /^biome\.jsonc?$/, "biome check ."),
    types: tool("typescript", /^tsconfig\.json$/, "tsc --noEmit"),
    format: tool("prettier", /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/, "prettier --check ."),
    ...named,
  };
}

/** Only tools that the project both configures and installs. */
function pythonChecks(repo: Repository, { setup = "" }: Detection): Checks {
  const tools = tableAt(readManifest(repo, "pyproject.toml"), "tool");
  const listed = Object.keys(repo.contents).filter((path) =>
    /^(pyproject\.toml|[\w-]*requirements[\w-]*\.txt)$/.test(path),
  );
  const dependencies = listed.map((path) => readText(repo, path)).join("\n");
  const ini = readText(repo, "setup.cfg") + readText(repo, "tox.ini");
  const hasVenv = /\.venv|uv sync/.test(setup);
  const tool = (name: string, files: string[], args: string): string | undefined => {
    const isConfigured = name in tools || hasFile(repo, ...files) || ini.includes(`[${name}]`);
    const isInstalled = !hasVenv || new RegExp(`(^|["'])${name}\\s*([<>=~!["']|$)`, "m").test(dependencies);
    return isConfigured && isInstalled ? `${hasVenv ? ".venv/bin/" : ""}${name} ${args}` : undefined;
  };
  const ruffFiles = ["ruff.toml", ".ruff.toml"];
  const formatsWithRuff = "format" in tableAt(tools, "ruff");
  return {
    lint:
      tool("ruff", ruffFiles, "check --no-fix .") ?? tool("flake8", [".flake8"], "--extend-exclude=.venv"),
    types:
      tool(
        "mypy",
        ["mypy.ini", ".mypy.ini"],
        "files" in tableAt(tools, "mypy") ? "--no-color-output" : ".",
      ) ?? tool("pyright", ["pyrightconfig.json"], "."),
    format:
      tool("black", [], "--check .") ??
      (formatsWithRuff ? tool("ruff", ruffFiles, "format --check .") : undefined),
  };
}

function goChecks(repo: Repository): Checks {
  if (!hasFile(repo, "go.mod")) return {};
  const hasGolangci = repo.paths.some((path) => /^\.golangci\.(ya?ml|toml|json)$/.test(path));
  return {
    lint: hasGolangci ? "golangci-lint run" : "go vet ./...",
    // gofmt exits 0 whatever it lists.
    format: 'files=$(gofmt -l .) && echo "$files" && test -z "$files"',
  };
}

function rustChecks(repo: Repository): Checks {
  if (!hasFile(repo, "Cargo.toml")) return {};
  const hasClippy =
    hasFile(repo, "clippy.toml", ".clippy.toml") ||
    /^\[(workspace\.)?lints\.clippy\]/m.test(readText(repo, "Cargo.toml"));
  return {
    lint: hasClippy ? "cargo clippy --workspace -- -D warnings" : undefined,
    format: hasFile(repo, "rustfmt.toml", ".rustfmt.toml") ? "cargo fmt --all --check" : undefined,
  };
}

function phpChecks(repo: Repository): Checks {
  const manifest = readManifest(repo, "composer.json");
  const hasPhpstan =
    "phpstan/phpstan" in tableAt(manifest, "require-dev") &&
    hasFile(repo, "phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon");
  return {
    types: hasPhpstan ? "vendor/bin/phpstan analyse --no-progress" : undefined,
    ...fromScripts(tableAt(manifest, "scripts"), "composer run"),
  };
}

function rubyChecks(repo: Repository): Checks {
  return hasFile(repo, "Gemfile") && hasFile(repo, ".rubocop.yml") ? { lint: "bundle exec rubocop" } : {};
}
