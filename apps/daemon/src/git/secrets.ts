import { Readable } from "node:stream";
import type { Redactor } from "@shonin/core/text/redact";
import { diff, patchOf, type Range } from "./diff.ts";
import type { Mask } from "./file-diff.ts";
import { readObjects } from "./objects.ts";
import { splitPaths, toText } from "./paths.ts";
import { gitFailure, readPast, streamGit, tryGit } from "./run.ts";

/** Carried from one chunk to the next, so that a secret that spans two is found. */
const overlapChars = 8 * 1024;
const mostBytesHeld = 4 * 1024 * 1024;

/**
 * The files that hold a secret which `base` has nowhere: one that the repository has is no news to it. The commits
 * before the last count too, since they are pushed with it.
 */
export async function filesWithSecrets(range: Range, redactor: Redactor): Promise<string[]> {
  const { gitDir, base, commit } = range;
  const between = `${base}..${commit}`;
  const earlier =
    (await readObjects(gitDir, ["rev-list", "--skip=1", between])).toString().match(/\w+/g) ?? [];
  const options = ["--text", "--unified=0"];
  const patches = [patchOf(range, ...options)];
  if (earlier.length > 0)
    patches.push(streamGit({ gitDir }, ["log", "--patch", "--format=", ...options, between]));
  const found = new Set<string>();
  for (const patch of patches) {
    let text = "";
    for await (const chunk of patch.setEncoding("utf8")) {
      text = text.slice(-overlapChars) + chunk;
      for (const secret of redactor.find(text)) found.add(secret);
    }
  }
  const added = await missingFrom(gitDir, base, [...found]);
  const files = splitPaths(await grep(gitDir, [commit, ...earlier], added, ["-z", "--files-with-matches"]));
  return [...new Set(files.map((file) => toText(file.slice(commit.length + 1))))];
}

/** Git's patch byte for byte, unless `holdsSecret`. That costs another patch, so it is asked only in doubt. */
export async function safeDiff(
  range: Range,
  redactor: Redactor,
  holdsSecret: () => Promise<boolean>,
): Promise<Buffer | Readable> {
  const exact = (): Readable => diff(range.gitDir, range.base, range.commit);
  const start = await readPast(exact(), mostBytesHeld);
  const isWhole = start.length <= mostBytesHeld;
  if (isWhole && !start.includes("\nGIT binary patch\n") && redactor.find(start.toString()).length === 0)
    return start;
  if (await holdsSecret()) return maskedDiff(range, redactor);
  return isWhole ? start : exact();
}

/** Binary files are only named, since their encoding would hide a secret from the mask and not from a reader. */
export function maskedDiff(range: Range, redactor: Redactor): Readable {
  async function* pieces(): AsyncGenerator<string> {
    const mask = redactor.stream();
    for await (const chunk of patchOf(range).setEncoding("utf8")) yield mask.write(chunk);
    yield mask.end();
  }
  return Readable.from(pieces(), { objectMode: false });
}

/** By the rule of `filesWithSecrets`, it leaves a text alone unless that has a secret which `base` lacks. */
export function maskOfLines(gitDir: string, base: string, { find, redact }: Redactor): Mask {
  return async (text) => {
    const found = [...new Set(find(text))];
    if ((await missingFrom(gitDir, base, found)).length === 0) return text;
    let masked = text;
    for (const secret of found.filter((each) => each.includes("\n")).toSorted((a, b) => b.length - a.length))
      masked = masked.replaceAll(secret, secret.replace(/[^\n]+/g, "[redacted]"));
    return masked.split("\n").map(redact).join("\n");
  };
}

async function missingFrom(gitDir: string, commit: string, secrets: string[]): Promise<string[]> {
  const known = (await grep(gitDir, [commit], secrets, ["-h", "--only-matching"])).toString().split("\n");
  return secrets.filter((secret) => !known.includes(secret));
}

async function grep(
  gitDir: string,
  commits: string[],
  strings: string[],
  options: string[],
): Promise<Buffer> {
  if (strings.length === 0) return Buffer.alloc(0);
  // On stdin, since any user can read a command's arguments.
  const args = ["grep", "--text", "--fixed-strings", ...options, "-f", "-", ...commits];
  const { ok, stdout, stderr } = await tryGit({ gitDir }, args, strings.join("\n"));
  if (!ok && /^(fatal|error):/m.test(stderr)) throw gitFailure({ gitDir }, args, stderr);
  return stdout;
}
