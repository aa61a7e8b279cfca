import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { isTestFile, WHOLE_FILE } from "./node-test.ts";
import { joinNames } from "./outline.ts";
import type { TestReport } from "./report.ts";
import { countResults, namesThatRan, type Result } from "./tally.ts";

type Found = { results: Result[]; failed: string[]; broken: Set<string> };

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
  for (const child of elementsOf(suite)) {
    if (child.name === "testcase") readCase(child, path, found);
    else if (child.name === "testsuite" || child.name === "testsuites") readSuite(child, path, found);
  }
}

function readCase(test: XmlElement, path: string, found: Found): void {
  const { name = "", classname = "" } = test.attributes;
  const children = elementsOf(test);
  const failure = children.find((child) => child.name === "failure" || child.name === "error");
  // node:test marks a failing todo as both.
  const outcome = children.some((child) => child.name === "skipped")
    ? "skipped"
    : failure
      ? "failed"
      : "passed";
  const isNode = classname === "test" && path !== "pytest";
  const isFile = isNode && path === "" && isTestFile(name);
  const failedToLoad =
    isFile ||
    (name === classname && name === path && /\.[cm]?[jt]sx?$/.test(name)) ||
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

function elementsOf(parent: XmlElement): XmlElement[] {
  return parent.children.filter((child) => child instanceof XmlElement);
}
