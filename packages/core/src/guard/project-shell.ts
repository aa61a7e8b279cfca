import { toolchainCommands } from "../project/toolchain.ts";
import { shellLine } from "../text/shell-word.ts";
import { programOf, type SimpleCommand, UNKNOWN } from "./command.ts";
import type { ToolCall } from "./decide.ts";
import { type Denial, grantable, quote } from "./denial.ts";
import { filesChangedBy } from "./file-commands.ts";
import { pathsChangedByGit } from "./git.ts";
import { prefixesIn } from "./parse.ts";
import { placeOf, resolvePath } from "./paths.ts";
import { refuseProtected } from "./permissions.ts";
import { isHarmless } from "./programs.ts";
import { matchesCommand } from "./tool-rules.ts";
import { isPlainWrapper } from "./wrappers.ts";

type Prefix = readonly string[];

const SHONIN_COMMANDS = ["shonin test", "shonin reap", "shonin shot"];
const ALLOW_ANY = 'Set shell = "any".';

/** The first reason why `shell = "project"` refuses one of these commands. */
export function refuseOutsideProject(commands: SimpleCommand[], call: ToolCall): Denial | null {
  const { settings } = call;
  const scripts = [settings.test, settings.setup, settings.build, ...Object.values(settings.checks || {})];
  const own = scripts.flatMap((script) => prefixesIn(script || ""));
  const named = [...SHONIN_COMMANDS, ...toolchainCommands(settings)].map((prefix) => prefix.split(" "));
  const allowed = settings.allow.flatMap((prefix) => prefixesIn(prefix).slice(0, 1));
  const programs = [...named, ...own];
  for (const command of commands) {
    const isOwn = own.some((argv) => argv.length === command.argv.length && startsWithAny(command, [argv]));
    const denial =
      refuseChanges(command, command.redirects, call) ??
      (isOwn || isAllowed(command, allowed) ? null : refuseProgram(command, programs, call));
    if (denial) return denial;
  }
  return null;
}

function refuseProgram(command: SimpleCommand, named: Prefix[], call: ToolCall): Denial | null {
  const { folder, rules, settings } = call;
  const [name] = command.argv;
  if (name === undefined || command.isFunction) return null;
  const program = programOf(command.argv);
  const place = name.includes("/") ? placeOf(resolvePath(command.cwd, name), folder) : "outside";
  if (place === "folder" || place === "protected" || place === "scratch") return null;

  const changed = program === "git" ? pathsChangedByGit(command.argv) : filesChangedBy(command.argv);
  if (changed) {
    const denial = refuseChanges(command, changed, call);
    if (!denial || denial.grant) return denial;
    return { ...grantable(denial.reason, "allow", shellLine(command.argv)), fix: denial.fix };
  }
  // Such a rule comes after the check of paths: `Bash(rm:*)` was written with a person watching.
  if ([...rules.allow, ...settings.allowTools].some((rule) => matchesCommand(rule, command))) return null;
  if (isHarmless(program) || isPlainWrapper(program) || startsWithAny(command, named)) return null;
  if (program.includes(UNKNOWN)) {
    const text = quote((command.wrapper ?? command).text);
    return {
      reason: `${text} runs a command that is not spelt out, so it cannot be checked.`,
      fix: ALLOW_ANY,
    };
  }
  const words = program === "shonin" ? [program, ...command.argv.slice(1, 2)] : [program];
  const [prefix, entry] = [words.join(" "), shellLine(words)];
  return {
    ...grantable(`${quote(prefix)} is not among the commands that shell = "project" allows.`, "allow", entry),
    fix: `Set allow = [${JSON.stringify(prefix.slice(0, 200))}], or shell = "any".`,
  };
}

function refuseChanges(command: SimpleCommand, paths: string[], call: ToolCall): Denial | null {
  for (const path of paths.map((each) => resolvePath(command.cwd, each))) {
    const place = placeOf(path, call.folder);
    const change = `${quote(command.text)} would change ${quote(path)}`;
    if (place === "outside") return { reason: `${change}, outside the task's folder.`, fix: ALLOW_ANY };
    // A git that was interrupted leaves its lock behind, and asks for it to be removed.
    const denial = place === "protected" && !path.endsWith(".lock") && refuseProtected(path, change, call);
    if (denial) return { ...denial, fix: denial.fix ?? ALLOW_ANY };
  }
  return null;
}

/** Allowing `sudo make` allows the `make` that it starts. */
function isAllowed(command: SimpleCommand | null, prefixes: Prefix[]): boolean {
  return command !== null && (startsWithAny(command, prefixes) || isAllowed(command.wrapper, prefixes));
}

function startsWithAny({ argv }: SimpleCommand, prefixes: Prefix[]): boolean {
  // `python3.12` and `/usr/bin/python3` are both `python3`.
  const names = [argv[0], programOf(argv), programOf(argv).replace(/(?<=\d)\.\d+$/, "")];
  return prefixes.some((prefix) =>
    prefix.every((word, index) => (index === 0 ? names.includes(word) : word === argv[index])),
  );
}
