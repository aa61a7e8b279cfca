import { type Detection, hasFile, type Repository, readText } from "./repository.ts";

/** In the order in which make looks for them. */
export const makefiles: string[] = ["GNUmakefile", "makefile", "Makefile"];

export function detectMake(repo: Repository): Detection | null {
  const targets = makeTargets(repo);
  const target = ["test", "check", "tests"].find((name) => targets.includes(name));
  if (!target) return null;
  // Beside a folder of the same name, a target that is not phony is "up to date": exit 0, and nothing runs.
  const isShadowed =
    repo.paths.some((path) => path === target || path.startsWith(`${target}/`)) &&
    !wordsOf(repo, /^\.PHONY\s*:([^\n#]*)/gm).includes(target);
  return { test: `make ${isShadowed ? "-B " : ""}${target}` };
}

export function makeTargets(repo: Repository): string[] {
  return wordsOf(repo, /^([^\s#:=][^\n#:=]*):(?!:*=)/gm);
}

function wordsOf(repo: Repository, pattern: RegExp): string[] {
  const text = readText(repo, makefiles.find((name) => hasFile(repo, name)) ?? "").replace(/\\\r?\n/g, " ");
  return [...text.matchAll(pattern)].flatMap((match) => match[1]?.split(/\s+/) ?? []);
}
