import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

type Hook = typeof import("./hook.ts");

/** Loads the hook's bundle, with the bytecode that the build left if that was for this very Node. */
export function loadHook(): Hook {
  const filename = join(__dirname, "guard.js");
  const cache = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const loaded = { exports: {} as Hook };
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(
    require,
    loaded,
    filename,
  );
  return loaded.exports;
}
