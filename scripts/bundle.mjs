import { root } from "./cache.mjs";

/**
 * Bundles `entry` into `folder` as shonin.js, with a chunk for each lazy import.
 * @param {string} entry
 * @param {string} folder
 * @returns {Promise<string[]>} The source files that went in, as paths from the repository's root.
 */
export async function bundle(entry, folder) {
  const { build } = await import("esbuild");
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: { shonin: entry },
    outdir: folder,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    // No subfolder: assets are found relative to whichever chunk asks for them.
    chunkNames: "[name]-[hash]",
    // CommonJS dependencies call `require` for Node's own modules.
    banner: {
      js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
    },
    plugins: [leaveOutOptionalModules],
    legalComments: "none",
    logLevel: "warning",
    logOverride: { "direct-eval": "silent" },
    metafile: true,
  });
  return Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
}

/**
 * BullMQ is handed its clients, so its own `require` of a driver would only load ioredis for everyone.
 * msgpackr works without its native part.
 * @type {import("esbuild").Plugin}
 */
const leaveOutOptionalModules = {
  name: "leave-out-optional-modules",
  setup({ onResolve }) {
    onResolve({ filter: /^(ioredis|pg|msgpackr-extract)$/ }, ({ importer }) =>
      /node_modules[\\/](bullmq|msgpackr)[\\/]/.test(importer) ? { external: true } : null,
    );
  },
};
