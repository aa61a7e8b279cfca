import { UNKNOWN } from "./command.ts";
import { readOptions } from "./options.ts";
import { resolvePath } from "./paths.ts";

/** What a shell knows at one point of a script. Branches are read as if all were taken. */
export type Scope = { variables: Map<string, string>; parent: Scope | null };

export function startScope(cwd: string): Scope {
  return { variables: new Map(Object.entries({ PWD: cwd, HOME: "~" })), parent: null };
}

export function subshellOf(parent: Scope): Scope {
  return { variables: new Map(), parent };
}

export function lookUp(scope: Scope | null, name: string): string {
  return scope ? (scope.variables.get(name) ?? lookUp(scope.parent, name)) : UNKNOWN;
}

/** Follows the builtins that change the working folder or set a variable. */
export function applyBuiltin(scope: Scope, [name, ...args]: readonly string[]): void {
  if (name === "read") for (const variable of args) scope.variables.set(variable, UNKNOWN);
  if (name !== "cd" && name !== "pushd" && name !== "popd") return;
  const [target = "~"] = readOptions(args, "").operands;
  const cwd = lookUp(scope, "PWD");
  const goesBack = name === "popd" || target === "-";
  scope.variables.set("PWD", goesBack ? lookUp(scope, "OLDPWD") : resolvePath(cwd, target));
  scope.variables.set("OLDPWD", cwd);
}
