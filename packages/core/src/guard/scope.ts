import { UNKNOWN } from "./command.ts";
import { readOptions } from "./options.ts";
import { resolvePath } from "./paths.ts";
import { blur, hasMark, SHELL_MARK } from "./processes/marks.ts";

/** What a shell knows at one point of a script. Branches are read as if all were taken. */
export type Scope = { variables: Map<string, string>; parent: Scope | null };

/** Stands between the elements of an array, the script's arguments, or the fields of a word. */
export const BREAK = "\uFDEF";

export function startScope(cwd: string, parentPid: string): Scope {
  const known = {
    PWD: cwd,
    HOME: "~",
    $: SHELL_MARK,
    BASHPID: SHELL_MARK,
    PPID: parentPid,
    CLAUDE_PID: parentPid,
  };
  return { variables: new Map(Object.entries(known)), parent: null };
}

export function subshellOf(parent: Scope): Scope {
  return { variables: new Map(), parent };
}

export function lookUp(scope: Scope | null, name: string): string {
  if (name === "*") return lookUp(scope, "@");
  if (/^[1-9]$/.test(name)) {
    const all = lookUp(scope, "@");
    // Unknown text may be any number of arguments.
    return all.split(BREAK)[Number(name) - 1] ?? (all.includes(UNKNOWN) ? UNKNOWN : "");
  }
  return scope ? (scope.variables.get(name) ?? lookUp(scope.parent, name)) : UNKNOWN;
}

/** Follows the builtins that change the working folder or set a variable. */
export function applyBuiltin(scope: Scope, [name, ...args]: readonly string[], stdin: string): void {
  const { variables } = scope;
  switch (name) {
    case "read":
      read(scope, args, stdin);
      break;
    case "mapfile":
    case "readarray":
      variables.set(
        readOptions(args, "-d -n -O -s -u").operands[0] ?? "MAPFILE",
        stdin.replaceAll("\n", BREAK),
      );
      break;
    case "set":
      if (args[0] === "--" || /^[^-+]/.test(args[0] ?? "-"))
        variables.set("@", args.filter((arg) => arg !== "--").join(BREAK));
      break;
    case "shift":
      variables.set("@", lookUp(scope, "@").split(BREAK).slice(1).join(BREAK) || UNKNOWN);
      break;
    case "cd":
    case "pushd":
    case "popd": {
      const [target = "~"] = readOptions(args, "").operands;
      const cwd = lookUp(scope, "PWD");
      const goesBack = name === "popd" || target === "-";
      variables.set("PWD", goesBack ? lookUp(scope, "OLDPWD") : resolvePath(cwd, target));
      variables.set("OLDPWD", cwd);
    }
  }
}

function read({ variables }: Scope, args: string[], stdin: string): void {
  const { options, operands } = readOptions(args, "-a -d -n -N -p -t -u");
  const names = operands.length > 0 ? operands : [options.get("-a") ?? "REPLY"];
  const isPlain = operands.length === 1 && !hasMark(stdin) && !stdin.includes("\n");
  for (const name of names) variables.set(name, isPlain ? stdin.trim() : blur(stdin));
}
