import { detectCargo } from "./detectors/cargo.ts";
import { detectChecks } from "./detectors/checks.ts";
import { detectComposer } from "./detectors/composer.ts";
import { detectGo } from "./detectors/go.ts";
import { detectJvm, jvmFiles } from "./detectors/jvm.ts";
import { detectMake, makefiles } from "./detectors/make.ts";
import { detectNode } from "./detectors/node.ts";
import { detectPython, pythonFiles } from "./detectors/python.ts";
import { type Detection, inFolder, type Repository } from "./detectors/repository.ts";
import { detectRuby } from "./detectors/ruby.ts";
import type { SettingsPatch } from "./settings.ts";

const manifests = new Set([
  ...["package.json", "pnpm-workspace.yaml", "composer.json", "Cargo.toml", "go.mod", "Gemfile", "Rakefile"],
  ...pythonFiles,
  ...jvmFiles,
  ...makefiles,
]);

/** What is in these is not the project itself. */
const ASIDE =
  /(^|\/)(\.[^/]+|_*(tests?|fixtures?|testdata|examples?|samples?|demos?|templates?|docs?|bench(marks?)?|vendor|third[_-]?party|external|deps|node_modules)_*)\//i;
const MAX_FILES = 2000;
const MAX_DEPTH = 3;
/** More than this is a collection, and no one command tests it. */
const MAX_PROJECTS = 10;

/** The files whose contents detection reads, nearest the root first. For any other file, the name is enough. */
export function detectionFiles(paths: string[]): string[] {
  return paths
    .filter((path) => manifests.has(path.slice(path.lastIndexOf("/") + 1)) && !path.includes("node_modules/"))
    .sort((a, b) => depthOf(a) - depthOf(b))
    .slice(0, MAX_FILES);
}

export function detectSettings(repo: Repository): SettingsPatch {
  const found = detectProject(repo);
  if (!hasTests(found)) found.push(...detectInSubfolders(repo));
  return combineAll(found);
}

export function isAside(path: string): boolean {
  return ASIDE.test(path);
}

function detectProject(repo: Repository): Detection[] {
  const found = [
    detectComposer,
    detectCargo,
    detectGo,
    detectJvm,
    detectPython,
    detectRuby,
    detectNode,
  ].flatMap((detect) => detect(repo) ?? []);
  // A Makefile's test target usually wraps the commands above, which would then run twice.
  const make = hasTests(found) ? null : detectMake(repo);
  const all = make ? [...found, make] : found;
  return hasTests(all) ? [...all, { checks: detectChecks(repo, combineAll(all)) }] : all;
}

/** The outermost folders that have a manifest and tests. */
function detectInSubfolders(repo: Repository): Detection[] {
  const folders = detectionFiles(repo.paths)
    .filter((path) => path.includes("/") && depthOf(path) <= MAX_DEPTH && !isAside(path))
    .map((path) => path.slice(0, path.lastIndexOf("/")));
  const projects = new Map<string, Detection>();
  for (const [folder, files] of splitByFolder(repo, folders)) {
    if ([...projects.keys()].some((outer) => folder.startsWith(`${outer}/`))) continue;
    const found = detectProject(files);
    if (!hasTests(found)) continue;
    if (projects.size === MAX_PROJECTS) return [];
    projects.set(
      folder,
      combineAll(found, (command) => inFolder(folder, command)),
    );
  }
  return [...projects.values()];
}

/** Each folder as a repository of its own. */
function splitByFolder({ paths, contents }: Repository, folders: string[]): Map<string, Repository> {
  const split = new Map(folders.map((folder): [string, Repository] => [folder, { paths: [], contents: {} }]));
  for (const path of paths) {
    for (const { index } of path.matchAll(/\//g)) {
      const inner = split.get(path.slice(0, index));
      inner?.paths.push(path.slice(index + 1));
      if (inner && Object.hasOwn(contents, path))
        inner.contents[path.slice(index + 1)] = contents[path] ?? "";
    }
  }
  return split;
}

function hasTests(found: Detection[]): boolean {
  return found.some(({ test }) => test);
}

function combineAll(found: Detection[], wrap = (command: string): string => command): Detection {
  const combined: Detection = {};
  for (const key of ["test", "setup", "build"] as const) {
    const command = found.flatMap((detection) => detection[key] || []).join(" && ");
    if (command) combined[key] = wrap(command);
  }
  for (const name of new Set(found.flatMap(({ checks = {} }) => Object.keys(checks)))) {
    const command = found.flatMap(({ checks }) => checks?.[name] ?? []).join(" && ");
    combined.checks = { ...combined.checks, [name]: wrap(command) };
  }
  return combined;
}

function depthOf(path: string): number {
  return path.split("/").length - 1;
}
