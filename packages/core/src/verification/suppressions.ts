const directives = [
  ...[
    "(es|ox|style|ts)lint[-:]disable",
    "biome-ignore",
    "@ts-(ignore|expect-error|nocheck)",
    "prettier-ignore",
    "(istanbul|[cv]8) ignore",
  ],
  ...[
    "noqa",
    "(type|pyright|mypy): ?ignore",
    "pylint: ?disable",
    "pragma: ?no cover",
    "fmt: ?(off|skip)",
    "nosec",
  ],
  ...[
    "nolint",
    "lint:ignore",
    "NOSONAR",
    "NOLINT",
    "CHECKSTYLE:OFF",
    "shellcheck disable",
    "rubocop: ?(disable|todo)",
  ],
  ...["phpcs:(ignore|disable)", "@phpstan-ignore", "@psalm-suppress"],
];
const comment = new RegExp(
  `(?:^|\\s|;|\\{)(?://|/\\*+|#|<!--|\\*) *(?:(?:ruff|flake8): *)?((?:${directives.join("|")}).{0,80})`,
);
const attribute = /^\s*(#!?\[(?:allow|expect)\(.{0,80}|@SuppressWarnings\(.{0,80})/;

/** The directive, if this line of code silences a linter, a type checker or a coverage tool. */
export function suppressionIn(line: string): string | null {
  const found = comment.exec(line)?.[1] ?? attribute.exec(line)?.[1];
  return found?.replace(/\s*(\*\/|-->).*/, "").trim() ?? null;
}
