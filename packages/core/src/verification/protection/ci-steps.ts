import { parseAllDocuments } from "yaml";
import { tableAt } from "../../project/detectors/repository.ts";

type Step = { path: string; name: string; command: string };

const ciFile =
  /^(\.github\/(workflows\/[^/]+|actions\/.+\/action)|\.gitlab-ci|\.gitlab\/ci\/.+|\.circleci\/config|\.travis|azure-pipelines|bitbucket-pipelines|\.buildkite\/.+|\.woodpecker(\/.+)?|\.?appveyor)\.ya?ml$/;
const commandKeys = ["run", "script", "command", "commands", "uses", "test_script"];

const purposes: Record<string, RegExp> = {
  tests:
    /\b((rich|unit|doc|go|py|c)?tests?|tox|nox|jest|vitest|mocha|rspec|phpunit|nextest|verify|coverage|miri)\b/,
  lint: /lint\b|\b(ruff|flake8|clippy|vet|staticcheck|rubocop|phpcs|biome|pre-commit|prek|lefthook|checkstyle|shellcheck)\b/,
  types: /\b(tsc|mypy|pyright|phpstan|psalm|types?|type-?check|typing)\b/,
  format: /\b(prettier|black|isort|format|(go|rust)?fmt)\b/,
  security: /\b(audit|codeql-action\/analyze|govulncheck|bandit|gosec)\b/,
};
/** These name a tool, and check nothing. */
const housekeeping =
  /^(#|echo\b|printf\b|true$|exit\b|if\b|\[|test +[-!"$]|(cd|cp|mv|rm|mkdir|export|curl|wget|cat|sed|git|ls|tar|chmod|rustup|pip-sync)\b)|codecov|coveralls/;
const chore =
  /(^|\/)(install|add|get|require|sync|rm|uninstall|publish|upload|download|cache|setup)([-:]|\.sh$|$)/;
const oneLineIf = /^\s*if [^;]*\$[^;]*; *then (.+); *fi\s*$/;
const swallowed = /\|\|\s*(true|:|exit 0|echo)\b|\|\|\s*:$/;

export function isCiFile(path: string): boolean {
  return ciFile.test(path);
}

/**
 * The steps that test or check something, and that no longer run or can no longer fail. One that was reworded,
 * moved, or replaced by another with its purpose is not gone. Each side holds every CI file, by its path.
 */
export function findRemovedSteps(before: Record<string, string>, after: Record<string, string>): Step[] {
  const [was, is] = [before, after].map((files) =>
    Object.entries(files).flatMap(([path, text]) => stepsIn(path, text)),
  );
  const has = (steps: Step[] = [], { command }: Step): boolean =>
    steps.some((step) => step.command === command);
  const beside = ({ path }: Step): Step[] | undefined => was?.filter((step) => step.path === path);
  const added = (is ?? []).filter((step) => !has(beside(step), step));
  const isReplaced = (gone: Step): boolean =>
    added.some(
      (step) =>
        (gone.name !== "" && step.name === gone.name) ||
        // `npm run check` takes in `npm run check:lint`.
        gone.command.startsWith(`${step.command}:`) ||
        purposesOf(step).some((purpose) => purposesOf(gone).includes(purpose)),
    );
  const removed = (was ?? []).filter(
    (step) => purposesOf(step).length > 0 && !has(is, step) && !isReplaced(step),
  );
  return [...new Map(removed.map((step) => [step.command, step])).values()];
}

function stepsIn(path: string, text: string): Step[] {
  const steps: Step[] = [];
  const seen = new Set<unknown>();
  const visit = (value: unknown): void => {
    const table = tableAt(value);
    if (typeof value !== "object" || seen.has(value) || isDisabled(table)) return;
    seen.add(value);
    const name = typeof table.name === "string" ? table.name : "";
    for (const [key, inner] of Object.entries(table)) {
      const scripts = commandKeys.includes(key)
        ? [inner].flat().filter((each) => typeof each === "string")
        : [];
      for (const command of scripts.flatMap(commandsIn)) steps.push({ path, name, command });
      visit(inner);
    }
  };
  try {
    for (const document of parseAllDocuments(text, { uniqueKeys: false, logLevel: "silent" }))
      visit(document.toJS());
  } catch {
    // CI would run nothing from such a file either.
  }
  return steps;
}

function commandsIn(script: string): string[] {
  const lines = script.replace(/\\\r?\n/g, " ").split("\n");
  return lines
    .filter((line) => !swallowed.test(line))
    .flatMap((line) => line.replace(oneLineIf, "$1").split("&&"))
    .map((command) =>
      command
        .trim()
        .replace(/\s+/g, " ")
        .replace(/^([\w./-]+)@\S+$/, "$1"),
    )
    .filter(
      (command) => command !== "" && !housekeeping.test(command) && !command.split(" | ").some(isChore),
    );
}

/** After a tool that checks, such a word is an argument, as in `pytest tests/cache`. `pre-commit install` is not. */
function isChore(command: string): boolean {
  const words = command.split(" ").filter((word) => !/^-|=/.test(word));
  const at = words.findIndex((word) => chore.test(word));
  if (at === -1) return false;
  return words[at] === "install" || purposesOf({ command: words.slice(0, at).join(" ") }).length === 0;
}

function isDisabled(table: Record<string, unknown>): boolean {
  const isNever = /^(\$\{\{ *)?false( *\}\})?$/.test(String(table.if)) || table.when === "never";
  return isNever || table["continue-on-error"] === true || table.allow_failure === true;
}

function purposesOf({ command }: Pick<Step, "command">): string[] {
  // The file that a step writes to says nothing of what it does.
  const words = command
    .toLowerCase()
    .replace(/> ?\S+/g, "")
    .replaceAll("_", " ");
  return Object.keys(purposes).filter((name) => purposes[name]?.test(words));
}
