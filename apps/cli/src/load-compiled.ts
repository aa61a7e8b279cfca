import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/**
 * Loads a bundle, with the bytecode that the build left if that was for this very Node.
 * Without it, the guard misses its target in docs/benchmarks.md.
 */
export function loadCompiled<Exports>(name: string): Exports {
  const filename = join(__dirname, name);
  const cache = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const loaded = { exports: {} as Exports };
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(
    require,
    loaded,
    filename,
  );
  return loaded.exports;
}
