import type { Changes } from "@shonin/core/api/changes";

/** `index` is how the server knows it. */
export type File = Changes["files"][number] & { index: number; startsOpen: boolean };
export type Folder = { name: string; children: (Folder | File)[] };

const mostLinesInFile = 1000;
const mostLinesBesideSource = 1500;
/** A file's heading and context, in lines. */
const overhead = 10;
const testsAndDocs =
  /(^|\/)(tests?|specs?|__\w+__|fixtures|testdata|docs?|examples)\/|(^|\/)test_|[._-](test|spec)\.|\.(md|rst|txt|snap|json|csv|svg)$/i;

/** In the tree's order. An edit to source is likeliest to be the fix, so only the other files share a limit. */
export function arrange(changed: Changes["files"]): File[] {
  const files = changed.map((file, index) => ({ ...file, index, startsOpen: false }));
  const size = ({ added, removed }: File): number => (added ?? 0) + (removed ?? 0);
  const isBeside = ({ path }: File): number => Number(testsAndDocs.test(path));
  let room = mostLinesBesideSource;
  for (const file of files.toSorted((a, b) => isBeside(a) - isBeside(b) || size(a) - size(b))) {
    if (file.isGenerated || file.status === "deleted" || size(file) === 0 || size(file) > mostLinesInFile)
      continue;
    if (isBeside(file) || file.status === "added") room -= size(file) + overhead;
    file.startsOpen = room >= 0 || (!isBeside(file) && file.status !== "added");
  }
  return flatten(toTree(files));
}

/** Folders come first, and one that holds only another is joined to it. */
export function toTree(files: File[], depth = 0): Folder["children"] {
  const folders = new Map<string, File[]>();
  const here: File[] = [];
  for (const file of files) {
    const [name = "", ...rest] = file.path.split("/").slice(depth);
    if (rest.length === 0) here.push(file);
    else if (!folders.get(name)?.push(file)) folders.set(name, [file]);
  }
  const nested = [...folders].map(([name, inside]): Folder => {
    const children = toTree(inside, depth + 1);
    const [only] = children;
    return only && children.length === 1 && "children" in only
      ? { ...only, name: `${name}/${only.name}` }
      : { name, children };
  });
  return [...nested, ...here];
}

function flatten(nodes: Folder["children"]): File[] {
  return nodes.flatMap((node) => ("children" in node ? flatten(node.children) : [node]));
}
