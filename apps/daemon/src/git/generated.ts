import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkOid } from "./objects.ts";
import { joinPaths, splitPaths } from "./paths.ts";
import { git, tryGit } from "./run.ts";

const attribute = "linguist-generated";
const usualNames = [
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|packages\.lock\.json|Package\.resolved)$/,
  /\.(lock|lockb|lockfile|min\.js|min\.css|js\.map|css\.map|pb\.go|g\.dart)$|_pb2(_grpc)?\.py$|\.generated\.\w+$/,
  /(^|\/)(node_modules|dist|__generated__)\//,
];

/** Which of `paths` a tool wrote. The attributes are those of `base`, so that a change cannot mark its own files. */
export async function findGenerated(gitDir: string, base: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const marks = await readMarks(gitDir, checkOid(base), paths);
  return new Set(paths.filter((path) => marks.get(path) ?? usualNames.some((name) => name.test(path))));
}

async function readMarks(gitDir: string, base: string, paths: string[]): Promise<Map<string, boolean>> {
  const marks = new Map<string, boolean>();
  if (!(await tryGit({ gitDir }, ["grep", "--quiet", attribute, base, "--", "*.gitattributes"])).ok)
    return marks;
  // Before git 2.40, check-attr reads a commit's attributes only through an index.
  const folder = await mkdtemp(join(tmpdir(), "shonin-attributes-"));
  try {
    const place = { gitDir, index: join(folder, "index") };
    await git(place, ["read-tree", base]);
    const fields = splitPaths(
      await git(place, ["check-attr", "--cached", "--stdin", "-z", attribute], joinPaths(paths)),
    );
    for (const [index, path] of paths.entries()) {
      const value = fields[index * 3 + 2];
      if (value !== "unspecified") marks.set(path, value === "set" || value === "true");
    }
    return marks;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
