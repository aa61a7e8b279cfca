import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./cache.mjs";

/**
 * The licence and notice files of every package that has code in the bundle.
 * @param {string[]} bundledFiles Paths from the repository's root.
 */
export function licenceNotices(bundledFiles) {
  const folders = bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => noticeFor(join(root, folder)));
  const postgres = readFileSync(join(root, "scripts/postgresql-licence.txt"), "utf8");
  const sections = ["shonin includes the following software.", ...notices, postgres];
  return sections.join(`\n\n${"=".repeat(79)}\n\n`);
}

/** @param {string} folder */
function noticeFor(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|unlicense|notice|copying|copyright)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0) {
    if (!license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
    texts.push(`By ${author?.name ?? author ?? "its authors"}. The package ships no licence file.`);
  }
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}
