import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { isHookCommand } from "./hook-command.ts";
import { addMember, removeMember, replaceValue, valueAt } from "./json-edit.ts";

/** The text of Claude Code's settings with the guard in it once. Null stands for no file. */
export function withHook(text: string | null, command: string): string {
  const group = { matcher: "Bash", hooks: [{ type: "command", command }] };
  if (text === null || text.trim() === "")
    return `${JSON.stringify({ hooks: { PreToolUse: [group] } }, null, 2)}\n`;
  const { root, hooks, groups } = readTree(text);
  const installed = valueAt(installedHook(groups), "command");
  if (installed) return installed.value === command ? text : replaceValue(text, installed, command);
  if (groups) return addMember(text, groups, null, group);
  if (hooks) return addMember(text, hooks, "PreToolUse", [group]);
  return addMember(text, root, "hooks", { PreToolUse: [group] });
}

/** Null if the file held nothing but the guard. */
export function withoutHook(text: string | null): string | null {
  if (text === null || text.trim() === "") return text;
  const hook = installedHook(readTree(text).groups);
  if (!hook) return text;
  const group = hook.parent?.parent?.parent;
  return withoutHook(removeMember(text, group && hook.parent?.children?.length === 1 ? group : hook));
}

export function disablesHooks(text: string): boolean {
  return valueAt(readTree(text).root, "disableAllHooks")?.value === true;
}

function installedHook(groups: Node | undefined): Node | undefined {
  return groups?.children
    ?.flatMap((group) => valueAt(group, "hooks")?.children ?? [])
    .find((hook) => isHookCommand(valueAt(hook, "command")?.value));
}

function readTree(text: string): { root: Node; hooks: Node | undefined; groups: Node | undefined } {
  const errors: ParseError[] = [];
  // A space in place of the byte order mark keeps every offset.
  const root = parseTree(text.replace(/^\ufeff/, " "), errors, { disallowComments: true });
  if (errors[0] || !root) throw new Error(`expected JSON; got ${describe(errors[0], text)}`);
  const hooks = valueAt(root, "hooks");
  const groups = valueAt(hooks, "PreToolUse");
  expectType(root, "object", "the whole file");
  expectType(hooks, "object", "hooks");
  expectType(groups, "array", "hooks.PreToolUse");
  return { root, hooks, groups };
}

function expectType(node: Node | undefined, type: Node["type"], name: string): void {
  if (node && node.type !== type) throw new Error(`expected ${name} to be a JSON ${type}; got ${node.type}`);
}

function describe(error: ParseError | undefined, text: string): string {
  if (!error) return "no value";
  const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
  return `an error on line ${text.slice(0, error.offset).split("\n").length} (${cause.toLowerCase()})`;
}
