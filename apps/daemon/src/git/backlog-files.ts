import { checkOid } from "./objects.ts";
import { splitPaths, toText } from "./paths.ts";
import { git } from "./run.ts";

export type BacklogFile = { path: string; oid: string; size: number; isSymlink: boolean };

/** The file at `place`, or the Markdown files directly in that folder. "." is the root. */
export async function listBacklogFiles(
  gitDir: string,
  commit: string,
  place: string,
): Promise<BacklogFile[]> {
  const list = async (path: string): Promise<BacklogFile[]> => {
    const args = ["--literal-pathspecs", "ls-tree", "-l", "-z", checkOid(commit), "--", path];
    return splitPaths(await git({ gitDir }, args)).flatMap((line) => {
      const tab = line.indexOf("\t");
      const [mode, type, oid = "", size] = line.slice(0, tab).split(/ +/);
      if (type !== "blob") return [];
      return { path: toText(line.slice(tab + 1)), oid, size: Number(size), isSymlink: mode === "120000" };
    });
  };
  const named = (await list(place)).filter(({ path }) => path === place);
  return named.length > 0 ? named : (await list(`${place}/`)).filter(({ path }) => /\.md$/i.test(path));
}

export function readBacklogFile(gitDir: string, { oid }: BacklogFile): Promise<Buffer> {
  return git({ gitDir }, ["cat-file", "blob", oid]);
}
