import { type Node, withSyntax } from "./parse.ts";

/** One small change to one line. A lower `rank` says more about the tests. */
export type Edit = { line: number; start: number; end: number; text: string; rank: number };

const swaps: Record<string, string> = {
  ...{ "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "===": "!==", "!==": "===" },
  ...{
    "&&": "||",
    "||": "&&",
    and: "or",
    or: "and",
    "??": "&&",
    in: "not in",
    "not in": "in",
    is: "is not",
    "is not": "is",
  },
  ...{ "+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "+=": "-=", "-=": "+=" },
};
const flips: Record<string, string> = { true: "false", false: "true", True: "False", False: "True" };

const operation =
  /^(binary(_expression|_operator)?|boolean_operator|comparison_operator|augmented_assignment(_expression)?|compound_assignment_expr|operator_assignment|assignment_(statement|expression))$/;
const branch =
  /^(if|elif|elsif|else_if|unless)(_statement|_expression|_clause|_modifier)?$|^(ternary|conditional)(_expression)?$/;
const integer = /^(number|integer|int_literal|integer_literal|decimal_integer_literal)$/;
const call =
  /^(call|call_expression|method_invocation|(function|member|scoped)_call_expression|macro_invocation)$/;
const string = /string|^template_literal$/;

/** A change in these alters no behaviour, or none that a test should pin down. */
const inert =
  /comment$|^(import|use_declaration|decorator|attribute|annotation|marker_annotation|type_(alias|annotation|arguments|parameters)|interface_declaration|literal_type|assert_statement|throw_(statement|expression)|raise_statement)|^type$/;
const noise =
  /(^|[^a-z])(console|log|logger|logging|slog|debug|trace|tracing|metrics|warn|warnings|deprecate|e?print(ln|f)?|puts|error_log|sleep|raise|panic|errorf|(debug_)?assert\w*|system\.(out|err))([^a-z]|$)/i;

/** The edits that can be made to these lines of a file. Null if it cannot be parsed. */
export function findEdits(path: string, text: string, lines: ReadonlySet<number>): Promise<Edit[] | null> {
  const sorted = [...lines].sort((a, b) => a - b);
  return withSyntax(path, text, ({ root, language }) => {
    const edits: Edit[] = [];
    for (const pending = [root]; pending.length > 0; ) {
      const node = pending.pop() as Node;
      const [first, last] = [node.startPosition.row + 1, node.endPosition.row + 1];
      const isNew = first === last ? lines.has(first) : sorted.some((line) => line >= first && line <= last);
      if (!isNew || isSkipped(node)) continue;
      edits.push(...editsOf(node, language === "python"));
      for (const child of node.namedChildren) if (child) pending.push(child);
    }
    return edits.filter(({ line }) => lines.has(line)).sort((a, b) => a.start - b.start);
  });
}

function editsOf(node: Node, isPython: boolean): Edit[] {
  const { type } = node;
  if (operation.test(type)) {
    // Joining text with a minus would only fail, whatever the tests check.
    if (node.namedChildren.some((side) => string.test(side?.type ?? "")) && node.text.includes("+"))
      return [];
    return node.children.flatMap((child) =>
      child?.isNamed === false ? replace(child, swaps[child.text], 0) : [],
    );
  }
  if (branch.test(type)) {
    const condition = node.childForFieldName("condition");
    if (!condition || /^let_/.test(condition.type)) return [];
    const not = isPython ? "not " : "!";
    const isBracketed = condition.type === "parenthesized_expression";
    return replace(condition, isBracketed ? `(${not}${condition.text})` : `${not}(${condition.text})`, 1);
  }
  if (/^(true|false|boolean(_literal)?)$/.test(type)) return replace(node, flips[node.text], 1);
  if (integer.test(type) && /^(0|[1-9]\d{0,2})$/.test(node.text))
    return replace(node, String(Number(node.text) + 1), 2);
  if (type === "expression_statement" && call.test(node.firstNamedChild?.type ?? "") && isInFunction(node))
    return replace(node, isPython ? "pass" : ";", 2);
  return [];
}

function replace(node: Node, text: string | undefined, rank: number): Edit[] {
  const { startPosition, endPosition, startIndex: start, endIndex: end } = node;
  return text === undefined || startPosition.row !== endPosition.row
    ? []
    : [{ line: startPosition.row + 1, start, end, text, rank }];
}

function isSkipped(node: Node): boolean {
  if (inert.test(node.type) || isRustTest(node)) return true;
  const called = node.type === "expression_statement" ? node.firstNamedChild : node;
  if (!called || !call.test(called.type)) return false;
  const callee = /^[^(\s]{0,200}/.exec(called.text)?.[0] ?? "";
  return noise.test(callee.replace(/^Math\.log|^math\.Log|^math\.log/, ""));
}

function isRustTest(node: Node): boolean {
  if (node.type !== "mod_item" && node.type !== "function_item") return false;
  for (
    let above = node.previousNamedSibling;
    above?.type === "attribute_item";
    above = above.previousNamedSibling
  )
    if (/\btest\b/.test(above.text)) return true;
  return false;
}

function isInFunction(node: Node): boolean {
  for (let outer = node.parent; outer; outer = outer.parent)
    if (/func|method|lambda|constructor/.test(outer.type)) return true;
  return false;
}
