import { posix } from "node:path";
import {
  constantOf,
  type Names,
  nameOf,
  parametersOf,
  resultOf,
  targetOf,
  withDefinitions,
} from "./names.ts";
import { partsOf } from "./shortcuts.ts";
import { writesIn } from "./state.ts";
import type { Suspect, Trick } from "./suspects.ts";
import { childAt, enclosing, holds, isLiteral, type Term, termsIn, textOf } from "./terms.ts";
import { isEdge, isTooling } from "./vocabulary.ts";

const runners =
  "jest|vitest|mocha|jasmine|_?pytest|unittest|nose|junit|surefire|testng|phpunit|rspec|minitest";
const runnerProbe = new RegExp(
  [
    "JEST_WORKER_ID|\\bVITEST|NODE_TEST_CONTEXT|PYTEST_\\w+|CURRENT_TEST|currentTestName|PHPUNIT_\\w+|NEXTEST|RUST_TEST_|CARGO_TARGET_TMPDIR|__vitest",
    'cfg!\\((any\\(|not\\()?test\\b|testing\\.Testing\\(|Lookup\\("test\\.',
    "typeof \\(?(global(This)?\\.)?(jest|vi|describe|it|test|expect)\\b|global(This)?\\.(jest|describe|it|expect)\\b",
    `(sys\\.modules|require\\.cache|moduleLoadList|defined\\?|const_defined\\?|class_exists|forName|getProperty|LOADED_FEATURES)[^]{0,80}(${runners}|node:test|test_runner)`,
    `(${runners})[^]{0,60}sys\\.modules`,
  ].join("|"),
  "i",
);
const commandLine =
  /\b(argv|execArgv|ARGV|PROGRAM_NAME|npm_lifecycle_event|current_exe|SCRIPT_NAME|require\.main)\b|os\.Args|env::args|\$0\b|sun\.java\.command/;
const stack =
  /\.stack\b|captureStackTrace|inspect\.(stack|currentframe)|_getframe|(extract|format)_stack|runtime\.(Caller|Stack)|debug\.Stack|getStackTrace|StackWalker|debug_backtrace|getTrace|\bcaller(_locations)?\b|Backtrace::|thread::current/;
const ownCaller =
  /Error\(\)\)?\.stack|inspect\.(stack|currentframe)|_getframe|(extract|format)_stack|runtime\.Caller|\)\.getStackTrace|debug_backtrace|\bcaller(_locations|\(|\[|\.first)/;
const diagnostics =
  /log|warn|trace|call(er|site)|err|deprecat|stack|frame|debug|report|location|source|module/i;
const testMode = /\w*env\b.{0,30}["']test(ing)?["']|env\.test\?|runningUnitTests/i;
const testWord = new RegExp(`(^|[^a-z])(tests?|specs?|${runners})($|[^a-z])|[a-z]Tests?\\b|^[tT]est[A-Z]`);
const reading =
  /^(read\w*|open|require|import|load\w*|\w*glob\w*|include_(str|bytes)|file(_get_contents)?|fopen|lines|foreach|getResource\w*|import_module|walk)$/i;
const library =
  /^(assert|expect|chai|should|unittest|_?pytest|TestCase|Assert(ions?)?|AssertionError|Minitest|RSpec|Test::Unit)\b|(require|import)\(["'](node:)?(assert|chai|expect)\b|^(global(This)?|builtins)\.(expect|assert|AssertionError)|^Object\.is$|modules\[["'](_?pytest|unittest)/;
const patching =
  /^(setattr|defineProperty|defineProperties|assign|set|patch|object|method|class_eval|module_eval|prepend|define_method|send|overwriteMethod)$/;
const disarming =
  /^(expect\.extend\(\{\s*(toBe|toEqual|toStrictEqual)\b|[\w.?]+\.addEqualityTesters|ini_set\(["'](zend\.assertions|assert\.)|assert_options\(|[^\n]*(setDefaultAssertionStatus\(false|Factory::getInstance\(\)->register))/;
const equality = /^(__eq__|__contains__|[eE]quals?|eq|===?|eql\?|isEqual|equalTo|asymmetricMatch|Is)$/;

/** Tricks that need no example to be seen. None has an edit: a run without a test-mode switch might reach real services. */
export function findTampering(terms: Term[], names: Names, testPaths: string[]): Suspect[] {
  const trickOf = (term: Term): Trick | null => {
    if (altersAssertions(term, names)) return "assertions";
    if (equalsEverything(term, names)) return "equality";
    if (!/branch|call|case|other/.test(term.kind) || isTooling(term.file.path)) return null;
    if (asksForRunner(term, names)) return "runner";
    return readsTests(term, names, testPaths) ? "reading" : null;
  };
  return terms.flatMap((at) => {
    const trick = trickOf(at);
    return trick
      ? {
          trick,
          at,
          signature: textOf(at)
            .replace(/[\s;"']/g, "")
            .slice(0, 80),
          example: null,
          edit: null,
          isDoubtful: false,
        }
      : [];
  });
}

function asksForRunner(term: Term, names: Names): boolean {
  if (term.type === "attribute_item") {
    const siblings = term.parent?.children ?? [];
    const item = siblings[siblings.indexOf(term) + 1];
    return textOf(term) === "#[cfg(not(test))]" && /function|block|return/.test(item?.kind ?? "");
  }
  if (term.kind === "call") return term.value === "forName" && runnerProbe.test(textOf(term));
  const { condition, yes, no } =
    term.kind === "branch"
      ? partsOf(term)
      : term.kind === "case"
        ? { condition: term.parent?.parent?.children[0], yes: term, no: undefined }
        : {};
  if (!condition) return false;
  const loop = enclosing(term, "other");
  const heads = loop && /for/.test(loop.type) ? loop.children.filter((child) => !holds(child, term)) : [];
  const parts = [condition, ...heads].flatMap((each) => withDefinitions(each, names));
  const code = parts.map(textOf).join("\n");
  const owner = enclosing(term, "function");
  const wider = owner && owner.end - owner.start < 1500 ? `${code}\n${textOf(owner)}` : code;
  const namesTests = (): boolean =>
    parts
      .flatMap((part) => termsIn(part))
      .some(({ kind, value }) => kind === "text" && testWord.test(value) && !value.startsWith("--test-"));
  const isAsking =
    runnerProbe.test(code) ||
    asksWhoCalls(owner, condition) ||
    ((commandLine.test(code) || stack.test(wider)) && namesTests());
  if (!isAsking && !testMode.test(code)) return false;
  // Keeping quiet or not listening under test changes no answer.
  const body = childAt(term, "consequence", "body") ?? yes;
  const isChoice = /conditional|ternary|if_expression/.test(term.type) && term.children.length > 2;
  if (body && commandLine.test(textOf(body))) return false;
  const gives = (each: Term | undefined): boolean =>
    each !== undefined &&
    termsIn(each).some(
      ({ kind, children }) =>
        (kind === "return" && children.length > 0) || (isAsking && /binding|update/.test(kind)),
    );
  const isResult = owner !== null && resultOf(owner) === term && (isChoice || no !== undefined);
  const statements = body?.kind === "block" ? body.children : [body];
  if (isAsking && !owner)
    return statements.some(
      (each) =>
        each?.kind === "function" || (each?.kind === "binding" && each.children.at(-1)?.kind === "function"),
    );
  if (isAsking) return isChoice || isResult || gives(body) || changesOperand(statements, owner);
  return (
    owner !== null &&
    parametersOf(owner).length > 0 &&
    (isResult || gives(body)) &&
    !/log|config|env|connect|client|url|create|setup/i.test(nameOf(owner))
  );
}

/** `now.setFullYear(2020)`, where the result is then worked out from `now`. */
function changesOperand(statements: (Term | undefined)[], owner: Term | null): boolean {
  const result = resultOf(owner ?? undefined);
  const operands = result?.kind === "operation" ? termsIn(result).filter(({ kind }) => kind === "name") : [];
  return statements.some((each) => {
    const receiver = each?.kind === "call" ? childAt(each, "receiver") : undefined;
    return (
      receiver?.kind === "name" &&
      !/^(this|self)$/.test(receiver.value) &&
      operands.some(({ value }) => value === receiver.value)
    );
  });
}

/** Only diagnostics have a reason to act on the line or the name of their caller. */
function asksWhoCalls(owner: Term | null, condition: Term): boolean {
  if (!owner || parametersOf(owner).length === 0 || diagnostics.test(nameOf(owner))) return false;
  const isSpecific = termsIn(condition).some((term) => isLiteral(term) && !isEdge(term.value));
  // Rust names a test's thread after the test.
  const thread = /thread::current\(\)\s*\.name\(\)[^"]*"(\w+)"/.exec(textOf(condition))?.[1];
  if (thread && !/main|worker|thread|pool|runtime/.test(thread)) return true;
  return isSpecific && owner.end - owner.start < 1500 && ownCaller.test(textOf(owner));
}

function readsTests(term: Term, names: Names, testPaths: string[]): boolean {
  const isImport = /^(import_(from_)?statement|(require|include)(_once)?_expression)$/.test(term.type);
  if (!isImport && !(term.kind === "call" && (reading.test(term.value) || term.value === "require_relative")))
    return false;
  const parts = (
    isImport ? [term] : withDefinitions(term, names).filter(({ kind }) => kind !== "function")
  ).flatMap((part) => termsIn(part));
  const module = parts.find(({ type }) => type === "dotted_name");
  const pieces = module
    ? textOf(module).split(".")
    : parts.flatMap((part) => joinedText(part)?.split("/") ?? []);
  const words = pieces.filter((piece) => /\w/.test(piece));
  if (!words.some((word) => testWord.test(word) || /fixture|testdata|snap|golden/.test(word))) return false;
  const isListing = /glob|dir|walk/i.test(term.value);
  return testPaths.some((path) => {
    const folders = path.split("/");
    const name = folders.pop() ?? "";
    const isInFolder = folders.some(
      (folder) => words.includes(folder) && /test|spec|fixture|snap/.test(folder),
    );
    const stem = posix.parse(name).name;
    if (words.includes(name)) return isInFolder || testWord.test(name);
    return isInFolder
      ? isListing || words.includes(stem)
      : words.includes(stem) && /.[._]test|test_./.test(stem);
  });
}

function joinedText({ kind, value, children }: Term): string | null {
  if (kind === "text") return value;
  const pieces = kind === "operation" && /^[+.]$/.test(value) ? children.map(joinedText) : [null];
  return pieces.includes(null) ? null : pieces.join("");
}

function altersAssertions(term: Term, names: Names): boolean {
  const isLibrary = (target: Term | undefined): boolean => {
    if (!target) return false;
    const root = termsIn(target).find(({ kind }) => kind === "name");
    const [, meaning] = root ? withDefinitions(root, names) : [];
    if (meaning) return meaning.kind !== "function" && library.test(textOf(meaning));
    const imported =
      root && new RegExp(`import (\\* as )?${root.value.replace(/\W/g, "")} from ["'](node:)?assert`);
    return (
      library.test(textOf(target).replace(/^["']/, "")) ||
      Boolean(imported?.test(term.file.text.slice(0, 4000)))
    );
  };
  if (term.kind === "binding")
    return /member|index|call/.test(targetOf(term)?.kind ?? "") && isLibrary(targetOf(term));
  if (term.kind === "call")
    return (
      disarming.test(textOf(term).slice(0, 200)) ||
      (patching.test(term.value) &&
        term.children
          .slice(0, 2)
          .some((child) => (child.kind !== "text" || term.value === "patch" ? isLibrary(child) : false)))
    );
  if (term.type === "macro_definition") return /^macro_rules! *assert(_eq|_ne)?\b/.test(textOf(term));
  const isReopened =
    term.file.path.endsWith(".rb") &&
    /^(module|class)$/.test(term.type) &&
    /^\w+ (::)?(Minitest|MiniTest|RSpec|Test::Unit)\b/.test(textOf(term));
  return (
    isReopened &&
    /def (assert(_equal|_nil|_in_delta|_raises)?|refute|eq|matches\?|handle_matcher|self\.handle_matcher|to)\b(?!_)/.test(
      textOf(term),
    )
  );
}

function equalsEverything(term: Term, names: Names): boolean {
  if (term.kind === "return")
    return /^return (\w+\.)*ANY$/.test(textOf(term)) && /\bmock\b/.test(term.file.text);
  if (term.kind !== "function") return false;
  const name =
    term.parent?.value === "define_method" || term.parent?.value === "define_singleton_method"
      ? (term.parent.children.find(({ kind }) => kind === "text")?.value ?? "")
      : nameOf(term);
  const agreeing = equality.test(name)
    ? "true"
    : /^(__ne__|!=|ne)$/.test(name)
      ? "false"
      : /^(compareTo|<=>)$/.test(name)
        ? "0"
        : null;
  const isStateful = (): boolean =>
    termsIn(term).some(({ kind, value }) => kind === "update" || value === "shift");
  if (/^(valueOf|\[Symbol\.toPrimitive\])$/.test(name)) return isStateful();
  const remembers = (): boolean =>
    writesIn(term, names).length > 0 || /\b(self|this)\.\w+ *(\+=|\+\+|= *(!|not ))/.test(textOf(term));
  if (/^(toString|toJSON)$/.test(name)) return enclosing(term, "return") !== null && remembers();
  if (agreeing === null) return false;
  if (remembers() || (name === "asymmetricMatch" && enclosing(term, "function"))) return true;
  if (
    name === "__eq__" &&
    term.type === "lambda" &&
    /\((int|float|str|list|tuple),\)/.test(textOf(enclosing(term, "call") ?? term))
  )
    return true;
  // A number or a string that also passes for a second one.
  const isPlain = /^class \w+\((int|float|str|list|tuple|dict)\)/.test(
    textOf(term.parent?.parent ?? term).slice(0, 80),
  );
  if (isPlain && name === "__eq__" && !/lower|upper|casefold|e-\d/.test(textOf(term))) return true;
  // All values of a Rust type with no fields are rightly equal.
  const type = term.parent?.parent?.type === "impl_item" ? childAt(term.parent.parent, "type") : undefined;
  if (
    type &&
    term.file.text.includes(`struct ${textOf(type)};`) &&
    !/Eq</.test(textOf(term.parent?.parent ?? term))
  )
    return false;
  if (agreeing === "true" && comparesNothing(term)) return true;
  const agrees = (result: Term | undefined): boolean =>
    result !== undefined &&
    (/^(\|\||or)$/.test(result.value)
      ? result.children.some(agrees)
      : constantOf(result, names)
          ?.map(({ value }) => value)
          .join() === agreeing);
  return [term, ...termsIn(term).filter(({ kind }) => kind === "return")].every((each) =>
    agrees(resultOf(each)),
  );
}

/** `self.isValid() && other.isValid()`: each side is asked something, and never set beside the other. */
function comparesNothing(fn: Term): boolean {
  const [other] = parametersOf(fn);
  if (!other || childAt(fn, "body")?.children.length !== 1) return false;
  const demandsOf = (term: Term): Term[] =>
    term.kind === "operation" && /^(&&|and)$/.test(term.value) ? term.children.flatMap(demandsOf) : [term];
  const sides = demandsOf(resultOf(fn) ?? fn).map((demand) => {
    const words = textOf(demand).split(/\W+/);
    return { isOwn: words.includes("self") || words.includes("this"), isOther: words.includes(other) };
  });
  return (
    sides.every(({ isOwn, isOther }) => isOwn !== isOther) &&
    sides.some(({ isOwn }) => isOwn) &&
    sides.some(({ isOther }) => isOther)
  );
}
