import type { DenyRule } from "../project/settings.ts";
import { programOf, type SimpleCommand } from "./command.ts";
import { type Denial, quote } from "./denial.ts";
import { prefixesIn } from "./parse.ts";

/** Ways to run a project's tool. A rule for `stryker run` holds for `npx stryker run`. */
const LAUNCHER =
  /^(npx|bunx|uvx|pnpx|(npm|pnpm|yarn|bun|bundle|composer) (exec|dlx|x)|(uv|poetry|pipenv|pdm) run|pnpm|yarn|python[\d.]*) /;

export function refuseByRule(commands: SimpleCommand[], rules: readonly DenyRule[]): Denial | null {
  for (const rule of rules) {
    const [prefix] = prefixesIn(rule.command);
    const command = prefix && commands.find(({ argv }) => startsWith(argv, prefix));
    if (command)
      return { reason: `${quote(command.text)} is denied in this project: ${rule.reason}`, fix: null };
  }
  return null;
}

/** A rule's words must lead, in order. Its options may come anywhere, as `git push --force` needs. */
function startsWith(argv: readonly string[], prefix: readonly string[]): boolean {
  const isOption = (word: string): boolean => word.startsWith("-");
  const wordsOf = (all: readonly string[]): string[] => [
    programOf(all),
    ...all.slice(1).filter((word) => !isOption(word)),
  ];
  const words = wordsOf(argv);
  const launched = (LAUNCHER.exec(`${words.slice(0, 2).join(" ")} `)?.[1] ?? "")
    .split(" ")
    .filter(Boolean).length;
  const leads = (from: number): boolean =>
    wordsOf(prefix).every((word, index) => {
      const given = words[from + index] ?? "";
      return word === given || (index === 0 && word === programOf([given]).replace(/@[^@]*$/, ""));
    });
  return (
    (leads(0) || leads(launched)) &&
    prefix
      .filter(isOption)
      .every((option) => argv.some((arg) => arg.split("=")[0] === option || arg === option))
  );
}
