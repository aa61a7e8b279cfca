import type { Mirror } from "./mirror.ts";
import { GITLINK, listTree } from "./objects.ts";
import { toText } from "./paths.ts";

/** What a task's folders lack, compared with a full checkout of `commit`. */
export async function notices(mirror: Mirror, commit: string): Promise<string[]> {
  const entries = await listTree(mirror.path, commit);
  const submodules = entries.filter(({ mode }) => mode === GITLINK).map(({ path }) => toText(path));
  const attributeFiles = entries.filter(({ path }) => /(^|\/)\.gitattributes$/.test(path));
  const attributes = await mirror.readFiles(
    commit,
    attributeFiles.map(({ path }) => toText(path)),
  );
  const found: string[] = [];
  if (submodules.length > 0)
    found.push(
      `Submodules are not fetched, so these folders start empty: ${submodules.join(", ")}. ` +
        "Changes in them are not committed. If the tests need them, have the build command fetch them.",
    );
  if (Object.values(attributes).some((text) => /^[^#\n]*\sfilter=lfs(\s|$)/m.test(text)))
    found.push(
      "Git LFS files are not fetched: the agent and the tests see their pointers. " +
        "One that the agent replaces is committed as an ordinary file.",
    );
  return found;
}
