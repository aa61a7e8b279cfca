import { resolvePath } from "../../guard/paths.ts";
import { isAside } from "../detect.ts";
import type { Repository } from "./repository.ts";

/** How each manifest names a dependency by a relative path. */
const PATH_DEPENDENCIES: [manifest: RegExp, dependency: RegExp][] = [
  [/^(package\.json|pnpm-workspace\.yaml)$/, /: *["']?(?:file|link|portal):((?:\.\/)?\.\.[^"'\n]*)/g],
  [/^(pyproject|Cargo)\.toml$/, /^[^#\n]*?\bpath *= *["'](\.\.[^"'\n]*)/gm],
  [/requirements.*\.txt$/, /^(?:-e +|--editable[ =]|[\w.-]+ *@ *)?(?:file:)?(\.\.[^\s[#]*)/gm],
  [/^go\.mod$/, /^[^\n=]*=> *(\.\.\S*)/gm],
  [/^composer\.json$/, /"url": *"(\.\.[^"\n]*)/g],
  [/^pom\.xml$/, /<module>(\.\.[^<\n]*)/g],
  [/^settings\.gradle/, /^[ \t]*includeBuild[ (]+["'](\.\.[^"'\n]*)/gm],
];
const MAX_NOTICES = 5;

/** A task's folder holds the repository alone, so a dependency beside the checkout is not there. */
export function noticeOutsidePaths({ contents }: Repository): string[] {
  const notices = Object.entries(contents).flatMap(([file, text]) => {
    const folders = file.split("/");
    const name = folders.pop() ?? "";
    const pattern = PATH_DEPENDENCIES.find(([manifest]) => manifest.test(name))?.[1];
    if (!pattern || isAside(file)) return [];
    return [...text.matchAll(pattern)]
      .map(([, path = ""]) => path.trim())
      .filter((path) => !`${resolvePath(["/\0", ...folders].join("/"), path)}/`.startsWith("/\0/"))
      .map(
        (path) =>
          `${file} depends on ${path.slice(0, 200)}, which is outside the repository. A task's folder has no such neighbour, so setup or the tests may fail. Use an absolute path, a submodule or a published version.`,
      );
  });
  return [...new Set(notices)].slice(0, MAX_NOTICES);
}
