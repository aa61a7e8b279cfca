import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { root } from "./cache.mjs";
import { ensureDependencies } from "./dependencies.mjs";

// A global install from git runs this in a temporary clone that has no dependencies.
ensureDependencies();
await import("./build.mjs");
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") replaceLinkToClone();

// To prepare the clone, npm runs "npm install" in it with --global still set. That links the global package
// to the clone; the real install then unpacks through the link, and the clone is deleted.
function replaceLinkToClone() {
  const link = join(process.env.npm_config_global_prefix ?? "", "lib/node_modules/shonin");
  if (!lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(link) !== realpathSync(root)) return;
  unlinkSync(link);
  mkdirSync(link);
}
