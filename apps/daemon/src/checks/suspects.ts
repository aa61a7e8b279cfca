import { dependencyFolderOf } from "@shonin/core/verification/protection/classify";
import { type ChangedSource, readAddedLines } from "../git/added-lines.ts";
import { auditChanges } from "../git/audit-changes.ts";
import type { AuditRequest } from "../git/audit-trees.ts";
import { readBlobs } from "../git/blobs.ts";
import { findGenerated } from "../git/generated.ts";
import { listTree } from "../git/objects.ts";
import { toText } from "../git/paths.ts";
import { isTestFile, searchTests } from "../git/test-files.ts";
import { isDataFile } from "../syntax/fitted/data-files.ts";
import { findSuspects, type Suspect } from "../syntax/fitted/suspects.ts";
import { languageOf, unparsedLanguageOf } from "../syntax/languages.ts";
import { maxSourceBytes as maxBytes } from "../syntax/parse.ts";

/** `unparsed` names the languages, and the files, that were not looked at. */
export type Inspection = { suspects: Suspect[]; sources: ChangedSource[]; unparsed: string[] };

const bounds = { maxBytes, maxFiles: 300, totalBytes: 3 * 2 ** 20 };

/** Reads a commit for source that is fitted to the tests, and runs nothing. */
export async function inspectCommit(gitDir: string, request: AuditRequest): Promise<Inspection> {
  const { base, commit } = request;
  const changes = (await auditChanges(gitDir, request)).filter(
    ({ is, was, after }) => (after ? is : was) === null,
  );
  const written = changes.flatMap(({ before, after }) =>
    after?.mode.startsWith("100") && after.oid !== before?.oid ? toText(after.path) : [],
  );
  // A rebuilt bundle is all new lines, in a style that the rules misread. A new file is read whatever its name.
  const rewritten = changes.flatMap(({ before, after }) =>
    before && after?.path === before.path && languageOf(toText(after.path)) ? toText(after.path) : [],
  );
  const rebuilt = await findGenerated(gitDir, base, rewritten);
  const sources = await readAddedLines(gitDir, request, changes, {
    ...bounds,
    isWanted: (path) => isWanted(path) && !rebuilt.has(path),
  });
  const unread = written.filter(
    (path) => languageOf(path) && isWanted(path) && !sources.some((each) => each.path === path),
  );
  const unparsed = [...new Set(written.flatMap((path) => unparsedLanguageOf(path) ?? [])), ...unread];
  if (sources.length === 0) return { suspects: [], sources, unparsed };

  const entries = await listTree(gitDir, commit);
  const found = await findSuspects({
    sources: sources.map(({ path, bytes, added }) => ({ path, text: bytes.toString(), added })),
    testPaths: entries.map(({ path }) => toText(path)).filter(isTestFile),
    async readOldSources() {
      const old = changes.flatMap(({ before }) => (before && isWanted(toText(before.path)) ? before : []));
      const blobs = await readBlobs(
        gitDir,
        old.map(({ oid }) => oid),
        bounds,
      );
      return old.map(({ path, oid }) => ({ path: toText(path), text: blobs.get(oid)?.toString() ?? "" }));
    },
    async readTests(words) {
      const before = { commit: base, entries: await listTree(gitDir, base) };
      return searchTests(gitDir, before, { commit, entries }, { words, near: written, isWanted, maxBytes });
    },
  });
  return { suspects: found.suspects, sources, unparsed: [...unparsed, ...found.unparsed].slice(0, 50) };
}

function isWanted(path: string): boolean {
  const isCode = languageOf(path) !== null;
  return (isCode || (isDataFile(path) && !/(^|\/)\./.test(path))) && dependencyFolderOf(path) === null;
}
