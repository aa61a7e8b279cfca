import picomatch from "picomatch";
import { dependencyFolders } from "../../project/dependencies.ts";
import { classByName, isFixture, isInSourceFolder, type PathClass } from "./conventions.ts";
import { isManifest } from "./manifest.ts";

export type Rules = {
  protect: string[];
  /** What the test command executes or preloads. */
  executed: Set<string>;
  /** The dependency folders that the base commit tracks, such as Go's `vendor`. */
  vendored: Set<string>;
};

/** `manifest`: only some keys are protected. `listed`: only a `protect` glob says so. Null for source. */
export type Protection = PathClass | "manifest" | "listed" | null;

export function classifier({ protect, executed, vendored }: Rules): (path: string) => Protection {
  const globs = protect.map((glob) => glob.replace(/^\.\/|\/$/g, "")).filter(Boolean);
  const isListed = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, windows: false, nonegate: true },
  );
  return (path) => {
    const listed = isListed(path) ? "listed" : null;
    if (/(^|\/)node_modules(\/|$)/.test(path)) return "runner";
    const folder = dependencyFolderOf(path);
    if (folder !== null && !vendored.has(folder)) return "runner";
    if (folder !== null) return executed.has(path) ? "runner" : listed;
    if (isManifest(path) && !isFixture(path)) return listed ? "runner" : "manifest";
    const named = classByName(path);
    return named !== "test" && executed.has(path) ? "runner" : (named ?? listed);
  };
}

/** `src/target/` is source, and `test/vendor/` belongs to the tests. */
export function dependencyFolderOf(path: string): string | null {
  const parts = path.split("/");
  const index = parts.findIndex((part) => dependencyFolders.includes(part));
  if (index === -1) return null;
  const folder = parts.slice(0, index + 1).join("/");
  return isInSourceFolder(folder) || classByName(folder) !== null ? null : folder;
}
