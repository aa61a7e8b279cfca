import { readdir, readFile, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "./cache.mjs";

/**
 * Builds the page into `folder`, with a gzipped copy beside each script and style sheet.
 * @param {string} folder
 * @returns {Promise<string[]>} The source files that went in, as paths from the repository's root.
 */
export async function buildPage(folder) {
  const { build } = await import("vite");
  // A test runner's NODE_ENV would select React's development build.
  process.env.NODE_ENV = "production";
  const results = await build({
    configFile: false,
    root: join(root, "apps/web"),
    logLevel: "error",
    // The CSP allows no inlined file, and these targets have light-dark() and nested CSS.
    build: {
      outDir: folder,
      assetsInlineLimit: 0,
      target: ["chrome123", "firefox120", "safari17.5"],
      reportCompressedSize: false,
    },
  });
  for (const name of await readdir(join(folder, "assets"))) {
    const file = join(folder, "assets", name);
    await writeFile(`${file}.gz`, gzipSync(await readFile(file), { level: 9 }));
  }
  return [results]
    .flat()
    .flatMap((result) => ("output" in result ? result.output : []))
    .flatMap((output) => (output.type === "chunk" ? output.moduleIds : []))
    .filter((id) => id.startsWith(root))
    .map((id) => relative(root, id));
}
