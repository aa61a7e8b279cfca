import { type Detection, hasFile, type Repository, readText } from "./repository.ts";

/** In the order in which make looks for them. */
export const makefiles: string[] = ["GNUmakefile", "makefile", "Makefile"];

export function detectMake(repo: Repository): Detection | null {
  const makefile = makefiles.find((name) => hasFile(repo, name));
  if (!makefile) return null;
  const text = readText(repo, makefile).replace(/\\\r?\n/g, " ");
  const targets = wordsOf(text, /^([^\s#:=][^\n#:=]*):(?!:*=)/gm);
  const target = ["test", "check", "tests"].find((name) => targets.includes(name));
  if (!target) return null;
  // Beside a folder of the same name, a target that is not phony is "up to date": exit 0, and nothing runs.
  const isShadowed =
    repo.paths.some((path) => path === target || path.startsWith(`${target}/`)) &&
    !wordsOf(text, /^\.PHONY\s*:([^\n#]*)/gm).includes(target);
  return { test: `make ${isShadowed ? "-B " : ""}${target}` };
}

function wordsOf(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap((match) => match[1]?.split(/\s+/) ?? []);
}
