import { fileURLToPath } from "node:url";

// The build writes every chunk straight into dist/, so these paths hold whichever chunk this file lands in.
const isBundled = !import.meta.url.endsWith(".ts");

export const migrationsFolder: string = locate(isBundled ? "./migrations" : "../migrations");

/** An initialised PGlite data folder, as an archive. scripts/database-template.mjs makes it. */
export const databaseTemplate: string = locate(
  isBundled ? "./database-template.tgz" : "../../../.cache/database-template.tgz",
);

export const pageFolder: string = locate(isBundled ? "./page" : "../../../dist/page");

export const treeSitterFolder: string = locate(
  isBundled ? "./tree-sitter" : "../../../node_modules/@vscode/tree-sitter-wasm/wasm",
);

export const spawnerProgram: string = locate(
  isBundled ? "./spawner-process.mjs" : "./git/spawner-process.mjs",
);

function locate(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}
