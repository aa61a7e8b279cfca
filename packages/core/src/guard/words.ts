import type { Assignment, ParameterExpansionPart, Redirection, Word, WordPart } from "unbash";
import { UNKNOWN } from "./command.ts";
import { resolvePath } from "./paths.ts";
import { blur, hasMark } from "./processes/marks.ts";
import { BREAK, lookUp } from "./scope.ts";
import { spend, type Walk } from "./walk.ts";

/** The arguments that a word becomes. */
export function fieldsOf(word: Word, walk: Walk): string[] {
  if (!word.parts) return [word.value];
  const list = word.parts.find(
    (part) => part.type === "BraceExpansion" && /^\{[\w./-]*(,[\w./-]*)+\}$/.test(part.text),
  );
  if (list) {
    const { parts } = word;
    return list.text
      .slice(1, -1)
      .split(",")
      .flatMap((value) => {
        spend(walk, 16 + parts.length);
        const literal: WordPart = { type: "Literal", value, text: value, pos: list.pos, end: list.end };
        return fieldsOf(
          { ...word, text: word.text, parts: parts.map((part) => (part === list ? literal : part)) },
          walk,
        );
      });
  }
  const fields = joinParts(word.parts, walk, false).split(BREAK);
  const isQuoted = /["']/.test(word.text[0] ?? "") && !/^"\$\{?(@|\w+\[@\])\}?"$/.test(word.text);
  return isQuoted ? fields : fields.filter(Boolean);
}

export function textOf(word: Word, walk: Walk): string {
  return word.parts ? joinParts(word.parts, walk, true).replaceAll(BREAK, " ") : word.value;
}

export function assign({ name, value, append, index }: Assignment, walk: Walk): void {
  const before = lookUp(walk.scope, name);
  const isArray = value.type === "ArrayValue";
  const text = isArray
    ? value.elements.flatMap((word) => fieldsOf(word, walk)).join(BREAK)
    : textOf(value, walk);
  const isKept = walk.isOptional && hasMark(before);
  const joint = isArray || index || !append ? BREAK : "";
  spend(walk, text.length + (append || index || isKept ? before.length : 0));
  walk.scope.variables.set(name, append || index || isKept ? before + joint + text : text);
}

export function stdinOf(redirects: readonly Redirection[], walk: Walk): string {
  const input = redirects.findLast((redirect) => redirect.operator.startsWith("<"));
  if (!input) return walk.stdin;
  if (input.type === "HereDoc")
    return input.body.parts
      ? joinParts(input.body.parts, walk, true).replaceAll(BREAK, " ")
      : input.body.text;
  const target = input.target ? textOf(input.target, walk) : UNKNOWN;
  return input.type === "HereString" ? target : (readFile(target, walk) ?? UNKNOWN);
}

export function readFile(path: string, { found, scope }: Walk): string | undefined {
  return found.files.size > 0 ? found.files.get(resolvePath(lookUp(scope, "PWD"), path)) : undefined;
}

export function filesWrittenBy(redirects: readonly Redirection[], walk: Walk): string[] {
  return redirects.flatMap((redirect) => {
    if (redirect.type !== "Redirect" || !redirect.target || !redirect.operator.includes(">")) return [];
    const target = textOf(redirect.target, walk);
    return redirect.operator === ">&" && /^(\d+-?|-)$/.test(target) ? [] : [target];
  });
}

function joinParts(parts: readonly WordPart[], walk: Walk, isQuoted: boolean): string {
  let joined = "";
  for (const part of parts) {
    const text = textOfPart(part, walk);
    spend(walk, text.length);
    const isSplit = !isQuoted && /^(Simple|Parameter|Command)Expansion$/.test(part.type);
    joined += isSplit ? text.replace(/\s+/g, BREAK) : text;
  }
  return joined;
}

function textOfPart(part: WordPart, walk: Walk): string {
  switch (part.type) {
    case "DoubleQuoted":
    case "LocaleString":
      return joinParts(part.parts, walk, true);
    case "SimpleExpansion":
      return lookUp(walk.scope, part.text.slice(1));
    case "ParameterExpansion":
      return expand(part, walk);
    case "CommandExpansion":
    case "ProcessSubstitution":
      return walk.found.outputs.get(part) ?? UNKNOWN;
    case "ArithmeticExpansion":
      return blur(
        (part.text.match(/[A-Za-z_]\w*|\$(?=\$)/g) ?? []).map((name) => lookUp(walk.scope, name)).join(""),
      );
    case "BraceExpansion":
    case "ExtendedGlob":
      return part.text;
    default:
      return part.value;
  }
}

function expand({ parameter, prefix, index, operation }: ParameterExpansionPart, walk: Walk): string {
  if (prefix) return UNKNOWN;
  const whole = lookUp(walk.scope, parameter);
  const isAll = !index || index.text === "@" || index.text === "*";
  const value = isAll ? whole : (!hasMark(whole) && whole.split(BREAK)[Number(index.text)]) || blur(whole);
  if (!operation) return value;
  if (operation.type !== "Default") return blur(value);
  if (operation.operator.endsWith("?")) return value;
  if (operation.operator.endsWith("+")) return blur(textOf(operation.operand, walk));
  return value === UNKNOWN || value === "" ? textOf(operation.operand, walk) : value;
}
