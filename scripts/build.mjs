import { existsSync, readdirSync } from "node:fs";
import { chmod, cp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bundle } from "./bundle.mjs";
import { cacheFolder, fingerprint, root, whenStale } from "./cache.mjs";
import { databaseTemplate, ensureDatabaseTemplate } from "./database-template.mjs";
import { licenceNotices } from "./licences.mjs";
import { buildPage } from "./page.mjs";
import { copyPlaywright } from "./playwright.mjs";

const dist = join(root, "dist");
const treeSitter = "node_modules/@vscode/tree-sitter-wasm/wasm";
/** As in apps/daemon/src/syntax/languages.ts. */
const grammars = ["javascript", "typescript", "tsx", "python", "go", "rust", "java", "php", "ruby"];

await whenStale(dist, fingerprint(inputs()), async () => {
  process.stderr.write("Building shonin…\n");
  // Built aside, so that a build that fails leaves the last one whole.
  const partial = join(cacheFolder, `dist-${process.pid}`);
  try {
    await buildInto(partial);
    await rm(dist, { recursive: true, force: true });
    await rename(partial, dist);
  } finally {
    await rm(partial, { recursive: true, force: true, maxRetries: 3 });
  }
});

/** @param {string} folder */
async function buildInto(folder) {
  const [bundled, inPage, copied] = await Promise.all([
    bundle(folder),
    buildPage(join(folder, "page")),
    copyPlaywright(join(folder, "playwright-core")),
    ensureDatabaseTemplate(),
  ]);
  await makeExecutable(join(folder, "shonin.js"));
  await writeFile(
    join(folder, "THIRD-PARTY-NOTICES.txt"),
    licenceNotices([...bundled, ...inPage, ...copied, treeSitter]),
  );
  // PGlite looks for these beside its own code. It starts to read initdb.wasm even when it has no use for it.
  for (const file of ["pglite.wasm", "pglite.data", "initdb.wasm"]) {
    await cp(join(root, "node_modules/@electric-sql/pglite/dist", file), join(folder, file));
  }
  await cp(join(root, "apps/daemon/src/git/spawner-process.mjs"), join(folder, "spawner-process.mjs"));
  for (const name of [".js", ".wasm", ...grammars.map((grammar) => `-${grammar}.wasm`)])
    await cp(join(root, treeSitter, `tree-sitter${name}`), join(folder, "tree-sitter", `tree-sitter${name}`));
  await cp(databaseTemplate, join(folder, "database-template.tgz"));
  await cp(join(root, "apps/daemon/migrations"), join(folder, "migrations"), {
    recursive: true,
    filter: (path) => !path.endsWith("_snapshot.json"),
  });
}

/** @param {string} file */
async function makeExecutable(file) {
  const code = await readFile(file, "utf8");
  if (!code.startsWith("#!")) await writeFile(file, `#!/usr/bin/env node\n${code}`);
  await chmod(file, 0o755);
}

function inputs() {
  const sources = ["apps", "packages"].flatMap((group) =>
    readdirSync(join(root, group)).map((name) => join(group, name, "src")),
  );
  return ["package.json", "package-lock.json", "tsconfig.json", "apps/web/index.html"]
    .concat([...sources, "apps/daemon/migrations", "apps/web/public", "scripts"].flatMap(filesIn))
    .filter((file) => !/\.test\.ts$|\/testing\//.test(file));
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function filesIn(folder) {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesIn(path);
    return entry.isFile() ? [path] : [];
  });
}
