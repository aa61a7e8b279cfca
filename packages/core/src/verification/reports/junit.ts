import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { isTestFile, WHOLE_FILE } from "./node-test.ts";
import { joinNames } from "./outline.ts";
import type { TestReport } from "./report.ts";
import { countResults, namesThatRan, type Result } from "./tally.ts";

type Found = { results: Result[]; failed: string[]; broken: Set<string> };

const SCRIPT = /\.[cm]?[jt]sx?$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: runners copy these from messages, though XML forbids them.
const FORBIDDEN = /[\u0000-\u0008\u000b\u000c\u000e-\u001f\ufffe\uffff]/g;

/** Counts the cases themselves: the totals in attributes include suites and files for some runners. */
export function readJUnit(xml: string): TestReport | null {
  const found: Found = { results: [], failed: [], broken: new Set() };
  try {
    // This parser never expands the entities that a document defines.
    const { root } = parseXml(xml.replace(FORBIDDEN, ""));
    if (root?.name !== "testsuites" && root?.name !== "testsuite") return null;
    readSuite(root, "", found);
  } catch {
    return null;
  }
  const counts = countResults(found.results);
  return {
    counts,
    failed: found.failed,
    broken: [...found.broken],
    ran: namesThatRan(found.results, counts),
  };
}

function readSuite(suite: XmlElement, parents: string, found: Found): void {
  const path = suite.name === "testsuite" ? joinNames(parents, suite.attributes.name ?? "") : parents;
  for (const child of lastTries(suite)) {
    if (child.name === "testcase") readCase(child, path, found);
    else if (child.name === "testsuite" || child.name === "testsuites") readSuite(child, path, found);
  }
}

/** Gradle, gotestsum and pytest list a test once for each try. In JavaScript, two tests may share a title. */
function lastTries(suite: XmlElement): XmlElement[] {
  const kept: XmlElement[] = [];
  const places = new Map<string, number>();
  for (const child of elementsOf(suite)) {
    const { name = "", classname = "", file = "" } = child.attributes;
    const isPytest = suite.attributes.name === "pytest";
    const isMethod = classname === suite.attributes.name && /^[\w$]+(\(.*\)|\/\S+|\[.*\])?$/.test(name);
    const isUnique =
      isPytest || (isMethod && classname !== "test" && !SCRIPT.test(classname) && !SCRIPT.test(file));
    const key = `${classname}\0${name}`;
    const place = isUnique ? places.get(key) : undefined;
    const earlier = place === undefined ? undefined : kept[place];
    // pytest gives a try that it will repeat no outcome. A skip makes up for no failure.
    const isRetry = earlier && (failureOf(earlier) ? !childOf(child, "skipped") : isPytest);
    if (place !== undefined && isRetry) kept[place] = child;
    else places.set(key, kept.push(child) - 1);
  }
  return kept;
}

function readCase(test: XmlElement, path: string, found: Found): void {
  const { name = "", classname = "" } = test.attributes;
  const failure = failureOf(test);
  // node:test marks a failing todo as both.
  const outcome = childOf(test, "skipped") ? "skipped" : failure ? "failed" : "passed";
  const isNode = classname === "test" && path !== "pytest";
  const isFile = isNode && path === "" && isTestFile(name);
  const failedToLoad =
    isFile ||
    (name === classname && name === path && SCRIPT.test(name)) ||
    classname === "Test suite failed to run" ||
    failure?.attributes.message === "collection failure";
  if (outcome === "failed" && failedToLoad) {
    found.broken.add(name);
    return;
  }
  const title = joinNames(isNode ? path : path === "pytest" ? classesIn(classname) : "", name.trim());
  found.results.push({ name: isFile ? WHOLE_FILE : title, outcome });
  if (outcome === "failed")
    found.failed.push(isNode || classname === name ? title : joinNames(classname, name));
}

/** pytest joins a module's path and its classes with dots. */
function classesIn(classname: string): string {
  const parts = classname.split(".");
  return parts.slice(parts.findLastIndex((part) => !/^[A-Z]/.test(part)) + 1).join(" > ");
}

/** Surefire's `flakyFailure` and `flakyError` are earlier tries of a test that passed. */
function failureOf(test: XmlElement): XmlElement | undefined {
  return childOf(test, "failure") ?? childOf(test, "error");
}

function childOf(parent: XmlElement, name: string): XmlElement | undefined {
  return elementsOf(parent).find((child) => child.name === name);
}

function elementsOf(parent: XmlElement): XmlElement[] {
  return parent.children.filter((child) => child instanceof XmlElement);
}
