import { classByName } from "@shonin/core/verification/protection/conventions";
import { readBlobs } from "./blobs.ts";
import type { TreeEntry } from "./objects.ts";
import { toText } from "./paths.ts";
import { tryGit } from "./run.ts";

type Tree = { commit: string; entries: TreeEntry[] };
type Search = { words: string[]; near: string[]; isWanted(path: string): boolean; maxBytes: number };
export type TestFile = { path: string; text: string; isOld: boolean };

const limits = { words: 150, files: 400, readBytes: 8 * 2 ** 20, keptBytes: 400 * 1024 };
const pathspecs = ["*test*", "*spec*", "*fixture*", "*snap*", "*e2e*", "*.rs"].map(
  (glob) => `:(icase)${glob}`,
);

export function isTestFile(path: string): boolean {
  const named = classByName(path);
  return named === "test" || named === "support";
}

/** The tests and fixtures of both commits that hold the most of these lower-case words, or sit by the `near` files. */
export async function searchTests(
  gitDir: string,
  base: Tree,
  own: Tree,
  search: Search,
): Promise<TestFile[]> {
  const words = search.words.toSorted((a, b) => b.length - a.length).slice(0, limits.words);
  const patterns = words.flatMap((word) => ["-e", word.slice(0, 40)]);
  // It exits 1 where nothing matches.
  const grep = ["grep", "-lzIiF", ...patterns, base.commit, own.commit, "--", ...pathspecs];
  const hits = new Set((await tryGit({ gitDir }, grep)).stdout.toString("latin1").split("\0"));
  const stems = new Set(search.near.map(stemOf));
  const oldOids = new Set(base.entries.map(({ oid }) => oid));
  const found = [base, own]
    .flatMap(({ commit, entries }) =>
      entries
        .filter(
          ({ path, oid }) => hits.has(`${commit}:${path}`) && (commit === base.commit || !oldOids.has(oid)),
        )
        .map(({ path, oid }) => ({ path: toText(path), oid, isOld: commit === base.commit })),
    )
    .filter(({ path }) => search.isWanted(path) && (isTestFile(path) || path.endsWith(".rs")))
    .map((file) => ({ ...file, isNear: stems.has(stemOf(file.path)) }))
    .sort((a, b) => Number(b.isNear) - Number(a.isNear))
    .slice(0, limits.files);
  const bounds = { maxBytes: search.maxBytes, totalBytes: limits.readBytes };
  const blobs = await readBlobs(
    gitDir,
    found.map(({ oid }) => oid),
    bounds,
  );
  const ranked = found.flatMap(({ path, oid, isOld, isNear }) => {
    const text = blobs.get(oid)?.toString();
    if (!text || !(isTestFile(path) || /#\[(\w+::)?(rs)?test/.test(text))) return [];
    const lower = text.toLowerCase();
    const score = words.reduce((sum, word) => sum + (lower.includes(word) ? word.length : 0), 0);
    return { path, text, isOld, score: score * (isNear ? 4 : 1) };
  });
  const kept: TestFile[] = [];
  let room = limits.keptBytes;
  for (const { score: _score, ...file } of ranked.sort((a, b) => b.score - a.score)) {
    if (file.text.length > room && kept.length > 0) continue;
    kept.push(file);
    room -= file.text.length;
  }
  return kept;
}

function stemOf(path: string): string {
  return path.toLowerCase().replace(/.*\/|\.\w+$|[._-]?(tests?|spec)[_-]?/g, "");
}
