import { parse, stringify } from "smol-toml";
import { scriptsReachedBy } from "../../project/detectors/checks.ts";
import { type Table, tableAt } from "../../project/detectors/repository.ts";
import { parseJson } from "../../text/json.ts";

const configFile =
  /(^|\/)(\.?(eslint|prettier|stylelint|oxlint|oxfmt|markdownlint|xo)(rc|ignore|\.config|-suppressions|rc\.\w+)(\.\w+)?|biome\.jsonc?|[jt]sconfig(\.[\w.-]+)?\.json|\.editorconfig|\.?ruff\.toml|\.?mypy\.ini|pyrightconfig\.json|\.flake8|\.?pylintrc|\.isort\.cfg|setup\.cfg|tox\.ini|\.golangci\.\w+|staticcheck\.conf|\.?(clippy|rustfmt)\.toml|\.rubocop(_todo)?\.yml|\.standard\.yml|phpstan[\w.-]*\.neon(\.dist)?|psalm[\w.-]*\.xml|\.?phpcs\.xml(\.dist)?|\.php-cs-fixer[\w.]*|checkstyle[\w-]*\.xml|\.pre-commit-config\.yaml)$/;

const manifestKeys: Record<string, string[][]> = {
  "package.json": [["eslintConfig"], ["eslintIgnore"], ["prettier"], ["xo"], ["standard"]],
  "composer.json": [],
  "pyproject.toml": ["ruff", "mypy", "black", "isort", "pyright", "pylint"].map((tool) => ["tool", tool]),
  "Cargo.toml": [["lints"], ["workspace", "lints"]],
};

/** Whether the whole file says what the checks look for. `commands` are theirs, with the scripts that they run. */
export function isCheckConfig(path: string, commands: string): boolean {
  const isMakefile = /^(GNUmakefile|[mM]akefile)$/.test(path) && /\bmake\b/.test(commands);
  const isScript =
    /\.(sh|[cm]?js|py)$/.test(path) &&
    new RegExp(
      `(^|[;&|] *|\\b(sh|bash|node|python3?) +)(\\./)?${path.replace(/\W/g, "\\$&")}(\\s|$)`,
      "m",
    ).test(commands);
  return configFile.test(path) || isMakefile || isScript;
}

export function holdsCheckConfig(path: string): boolean {
  return Object.hasOwn(manifestKeys, nameOf(path));
}

/** The commit's manifest with the base's settings and scripts for the checks. Null if those are the same. */
export function restoreCheckConfig(
  path: string,
  texts: { base: string; commit: string },
  commands: string,
): string | null {
  const isJson = path.endsWith(".json");
  const [base, commit] = [texts.base, texts.commit].map((text) => read(text, isJson));
  if (!base || !commit) return null;
  const scripts = [base, commit].flatMap((each) => scriptsReachedBy(tableAt(each, "scripts"), commands));
  const keys = [...(manifestKeys[nameOf(path)] ?? []), ...scripts.map((name) => ["scripts", name])];
  const before = JSON.stringify(commit);
  for (const key of keys) copyKey(base, commit, key);
  if (JSON.stringify(commit) === before) return null;
  const indent = /^[ \t]+/m.exec(texts.commit)?.[0] ?? "  ";
  return `${isJson ? JSON.stringify(commit, null, indent) : stringify(commit).trimEnd()}\n`;
}

function copyKey(from: Table, to: Table, [key = "", ...rest]: string[]): void {
  if (rest.length === 0 && from[key] === undefined) delete to[key];
  else if (rest.length === 0) to[key] = from[key];
  else if (key in from || key in to) {
    to[key] = tableAt(to, key);
    copyKey(tableAt(from, key), tableAt(to, key), rest);
  }
}

function read(text: string, isJson: boolean): Table | null {
  const plain = text.replace(/^\ufeff/, "");
  try {
    return tableAt(isJson ? parseJson(plain) : parse(plain));
  } catch {
    return null;
  }
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
