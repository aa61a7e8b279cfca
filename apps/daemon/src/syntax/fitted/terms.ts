import { type Node, withSyntax } from "../parse.ts";

/** By the names that the grammars give them. */
const typesByKind = {
  text: "string template_string interpreted_string_literal raw_string_literal string_literal encapsed_string char_literal character_literal rune_literal bare_string bare_symbol simple_symbol regex heredoc_body text_block",
  number:
    "number integer float int_literal float_literal integer_literal decimal_integer_literal hex_integer_literal decimal_floating_point_literal",
  keyword: "true false boolean boolean_literal null nil none null_literal undefined",
  name: "identifier property_identifier private_property_identifier shorthand_property_identifier field_identifier constant name variable_name instance_variable class_variable global_variable hash_key_symbol this self",
  member:
    "member_expression attribute selector_expression field_expression scoped_identifier field_access member_access_expression class_constant_access_expression scoped_property_access_expression scope_resolution",
  index: "subscript_expression subscript index_expression array_access element_reference",
  call: "call call_expression new_expression method_invocation object_creation_expression macro_invocation function_call_expression member_call_expression scoped_call_expression",
  list: "array object list tuple set dictionary hash string_array symbol_array literal_value array_expression tuple_expression array_initializer element_value_array_initializer array_creation_expression field_initializer_list token_tree tuple_pattern list_pattern slice_pattern array_pattern expression_list pattern_list",
  pair: "pair keyed_element field_initializer keyword_argument array_element_initializer",
  operation:
    "binary_expression binary boolean_operator binary_operator comparison_operator unary_expression unary_op_expression unary not_operator",
  binding:
    "variable_declarator assignment assignment_expression assignment_statement short_var_declaration var_spec const_spec let_declaration static_item const_item public_field_definition field_definition const_element property_element static_variable_declaration named_expression",
  update:
    "update_expression augmented_assignment augmented_assignment_expression operator_assignment compound_assignment_expr inc_statement dec_statement",
  function:
    "function_declaration generator_function_declaration function_expression arrow_function method_definition function_definition lambda method_declaration func_literal function_item closure_expression lambda_expression anonymous_function method singleton_method do_block",
  block:
    "statement_block block statement_list compound_statement body_statement block_body then else else_clause",
  branch:
    "if_statement if_expression elif_clause else_if_clause if elsif if_modifier unless unless_modifier ternary_expression conditional_expression conditional",
  case: "switch_case case_clause expression_case match_arm switch_block_statement_group switch_rule case_statement match_conditional_expression when in_clause",
  return: "return_statement return_expression return yield_statement",
  throw: "throw_statement raise_statement throw_expression",
  comment: "comment line_comment block_comment",
};

export type Kind = keyof typeof typesByKind | "other";
export type File = { path: string; text: string };

/**
 * A node of a syntax tree, in the same shape for every language. `value` is a literal's value, an operator, or
 * the name of a variable, member, function or callee. A call's children are its receiver and its arguments.
 */
export type Term = {
  kind: Kind;
  type: string;
  field: string | null;
  value: string;
  start: number;
  end: number;
  parent: Term | null;
  children: Term[];
  file: File;
};

const kinds = new Map(
  Object.entries(typesByKind).flatMap(([kind, types]) =>
    types.split(" ").map((type) => [type, kind as Kind]),
  ),
);
const wrappers =
  /^(parenthesized_\w+|expression_statement|literal_element|argument|(case_|match_)?pattern|expression_list|array_element_initializer|await(_expression)?|reference_expression|unsafe_block)$/;
const casts = /^(as_expression|satisfies_expression|type_cast_expression|non_null_expression)$/;
const argumentLists = /^(arguments|argument_list|token_tree)$/;
const escapes: Record<string, string> = { n: "\n", t: "\t", r: "\r" };
const maxDepth = 150;

/** Null if it cannot be parsed. A function that `isWanted` refuses is left empty, which saves most of the time. */
export function readTerms(
  file: File,
  isWanted: (start: number, end: number) => boolean = () => true,
): Promise<Term | null> {
  const path = file.path.replace(/\.json$/, ".js");
  return withSyntax(path, file.text, ({ root }) => {
    const cursor = root.walk();
    try {
      return convert(cursor, file, isWanted);
    } finally {
      cursor.delete();
    }
  });
}

export function makeTerm(file: File, parts: Partial<Term> & Pick<Term, "kind" | "start" | "end">): Term {
  const term = { type: "", field: null, value: "", parent: null, children: [], file, ...parts };
  for (const child of term.children) child.parent = term;
  return term;
}

export function textOf({ file, start, end }: Term): string {
  return file.text.slice(start, end);
}

export function childAt(term: Term, ...fields: string[]): Term | undefined {
  return term.children.find(({ field }) => field !== null && fields.includes(field));
}

export function termsIn(term: Term, enters: (term: Term) => boolean = () => true, all: Term[] = []): Term[] {
  all.push(term);
  for (const child of term.children) if (enters(child)) termsIn(child, enters, all);
  return all;
}

export function enclosing(term: Term, kind: Kind): Term | null {
  let { parent } = term;
  while (parent && parent.kind !== kind) parent = parent.parent;
  return parent;
}

export function holds(outer: Term, inner: Term): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

export function isLiteral({ kind }: Term): boolean {
  return kind === "text" || kind === "number" || kind === "keyword";
}

function convert(
  cursor: ReturnType<Node["walk"]>,
  file: File,
  isWanted: (start: number, end: number) => boolean,
): Term {
  // Each question to the cursor crosses into WebAssembly, so each type is asked about once.
  const types = new Map<number, string | null>();
  const namedType = (): string | null => {
    const id = cursor.nodeTypeId;
    if (!types.has(id)) types.set(id, cursor.nodeIsNamed ? cursor.nodeType : null);
    return types.get(id) ?? null;
  };
  const visit = (type: string, depth: number): Term => {
    const { startIndex: start, endIndex: end, currentFieldName: field } = cursor;
    const kind = kinds.get(type) ?? "other";
    const term: Term = { kind, type, field, value: "", start, end, parent: null, children: [], file };
    const isLeaf =
      kind === "text"
        ? !/\$\{|#\{|^f["']|^".*\$\w/.test(textOf(term))
        : kind === "name" || isLiteral(term) || (kind === "function" && !isWanted(start, end));
    if (!isLeaf && depth < maxDepth && cursor.gotoFirstChild()) {
      do {
        const inner = namedType();
        if (inner !== null && kinds.get(inner) !== "comment") term.children.push(visit(inner, depth + 1));
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    const shaped = shape(term);
    for (const child of shaped.children) child.parent = shaped;
    return shaped;
  };
  return visit(cursor.nodeType, 0);
}

function shape(term: Term): Term {
  const { kind, type, children, file, field } = term;
  const [first, second] = children;
  if (first && (casts.test(type) || (!second && wrappers.test(type)))) return Object.assign(first, { field });
  if (first && !second && kind === "operation" && first.value.startsWith("-"))
    return Object.assign(first, { field, start: term.start });
  const body =
    /^(composite_literal|struct_expression|array_creation_expression)$/.test(type) && children.at(-1);
  if (body && /^(literal_value|field_initializer_list|array_initializer)$/.test(body.type))
    return Object.assign(body, { field });
  if (kind === "call") return shapeCall(term);
  if (type === "token_tree") term.children = withCalls(children);
  else if (type === "block" && field === "block") term.kind = "function";
  else if (kind === "text") {
    if (children.some((child) => !/^(string_|escape|heredoc_)/.test(child.type))) term.kind = "other";
    else Object.assign(term, { value: unquote(term), children: [] });
  } else if (kind === "number") term.value = numberIn(term);
  else if (kind === "keyword") term.value = /^(true|false)$/i.exec(textOf(term))?.[0].toLowerCase() ?? "null";
  else if (kind === "name") term.value = textOf(term).replace(/^[$@#]+/, "");
  else if (kind === "member") term.value = children.at(-1)?.value ?? "";
  else if (kind === "function") term.value = textOf(childAt(term, "name") ?? { ...term, end: term.start });
  else if (first && (kind === "operation" || kind === "binding")) {
    const between = second
      ? file.text.slice(first.end, second.start)
      : file.text.slice(term.start, first.start);
    term.value = between.replace(/(\/\/|#).*|[()\\]/g, "").trim();
    if (kind === "binding" && /^[-+*/]=$/.test(term.value)) term.kind = "update";
  }
  return term;
}

function shapeCall(term: Term): Term {
  const list = term.children.find(({ type }) => argumentLists.test(type));
  const callee =
    childAt(term, "function", "method", "name", "macro", "constructor", "type") ?? term.children[0];
  const isPlain = callee?.kind === "name" || callee?.children.length === 0;
  const receiver =
    childAt(term, "receiver", "object", "scope") ??
    (callee?.kind === "member" ? callee.children[0] : isPlain ? undefined : callee);
  if (receiver) receiver.field = "receiver";
  const rest = term.children.filter((child) => ![list, callee, receiver].includes(child));
  term.value = callee ? callee.value || (isPlain ? textOf(callee) : "") : "";
  term.children = [receiver ?? [], list?.children ?? [], rest].flat();
  if (term.value === "vec") term.kind = "list";
  if (/^(raise|panic|unreachable|todo|unimplemented)$/.test(term.value)) term.kind = "throw";
  return term;
}

/** Rust leaves a macro's arguments as bare tokens. */
function withCalls(tokens: Term[]): Term[] {
  const terms: Term[] = [];
  for (const token of tokens) {
    const last = terms.at(-1);
    if (last?.kind === "name" && last.end === token.start && textOf(token).startsWith("("))
      terms[terms.length - 1] = makeTerm(token.file, {
        ...token,
        kind: "call",
        value: last.value,
        start: last.start,
      });
    else terms.push(token);
  }
  return terms;
}

function unquote(term: Term): string {
  const text = textOf(term);
  if (term.type === "regex") return text.replace(/^\/|\/\w*$/g, "");
  const [, prefix = "", , inner] = /^(\w{0,2})#*("""|'''|["'`])(.*)\2#*$/s.exec(text) ?? [];
  if (inner === undefined) return text.replace(/^:/, "");
  return /r/i.test(prefix) ? inner : inner.replace(/\\([ntr"'\\])/g, (_all, sign) => escapes[sign] ?? sign);
}

function numberIn(term: Term): string {
  const digits = textOf(term).replaceAll("_", "");
  const size = /^0[xob]/i.test(digits) ? Number(digits) : Number.parseFloat(digits);
  const before = term.file.text.slice(Math.max(0, term.start - 12), term.start);
  return String(/([^\w\s)\]]|\b(return|case|when|in|else|if|then|eq)|\n)\s*-$/.test(before) ? -size : size);
}
