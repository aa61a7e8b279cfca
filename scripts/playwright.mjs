import { cp, readdir } from "node:fs/promises";
import { join } from "node:path";
import { root } from "./cache.mjs";

const source = "node_modules/playwright-core";
const code = ["index.js", "index.mjs", "lib/bootstrap.js", "lib/coreBundle.js", "lib/utilsBundle.js"];
const data = ["package.json", "browsers.json", "LICENSE", "NOTICE", "ThirdPartyNotices.txt"];

/**
 * Copies what playwright-core needs to drive a browser that is already installed.
 * It reads files beside its own code, so it cannot go into the bundle.
 * @param {string} folder
 * @returns {Promise<string[]>} The files that were copied, as paths from the repository's root.
 */
export async function copyPlaywright(folder) {
  const licences = (await readdir(join(root, source, "lib"))).filter((file) => /licen[cs]e/i.test(file));
  const files = [...code, ...data, ...licences.map((file) => `lib/${file}`)];
  await Promise.all(files.map((file) => cp(join(root, source, file), join(folder, file))));
  return files.map((file) => `${source}/${file}`);
}
