import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { root } from "./cache.mjs";

/**
 * Bundles the CLI into `folder`. shonin.js starts the guard's hook, or quick.js, or all the rest, cli.mjs.
 * @param {string} folder
 * @returns {Promise<string[]>} The source files that went in, as paths from the repository's root.
 */
export async function bundle(folder) {
  const { build } = await import("esbuild");
  const results = await Promise.all(
    [entry, hook, hookSettings, quick, cli].map((options) =>
      build({
        absWorkingDir: root,
        outdir: folder,
        bundle: true,
        platform: "node",
        target: "node20",
        legalComments: "none",
        logLevel: "warning",
        logOverride: { "direct-eval": "silent" },
        ...options,
        metafile: true,
      }),
    ),
  );
  await writeFile(join(folder, "package.json"), '{ "type": "commonjs" }\n');
  await cacheBytecode(join(folder, "guard.js"));
  return results
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap((output) => Object.keys(output.inputs));
}

/** @param {string} file */
async function cacheBytecode(file) {
  const code = await readFile(file, "utf8");
  // Every function is compiled now. V8 refuses a cache made under other flags, so this one goes back first.
  setFlagsFromString("--no-lazy");
  const script = new Script(code);
  setFlagsFromString("--lazy");
  await writeFile(
    `${file}.${process.version}-${process.platform}-${process.arch}.cache`,
    script.createCachedData(),
  );
}

/**
 * Leaves these imports to be loaded at run time, each from a bundle of its own.
 * @param {Record<string, string>} bundles
 * @returns {import("esbuild").Plugin}
 */
function loadFrom(bundles) {
  return {
    name: "load-from",
    setup({ onResolve }) {
      onResolve({ filter: /./ }, ({ path }) =>
        bundles[path] ? { path: bundles[path], external: true } : null,
      );
    },
  };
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

/**
 * Empties what libraries load at every start and shonin never calls: zod's messages in other languages than
 * English, which it imports apart, and the parser for BullMQ's repeating jobs.
 * @type {import("esbuild").Plugin}
 */
const emptyUnusedModules = {
  name: "empty-unused-modules",
  setup({ onLoad }) {
    const filter = /node_modules\/(zod\/v4\/locales|cron-parser\/dist)\/index\.js$/;
    onLoad({ filter }, () => ({ contents: "export {};" }));
  },
};

/**
 * main.ts sends no other command to quick.js.
 * @type {import("esbuild").Plugin}
 */
const leaveOutOtherCommands = {
  name: "leave-out-other-commands",
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/commands\// }, ({ path }) =>
      path.endsWith("/list.ts") ? null : { external: true },
    );
  },
};

/** @type {import("esbuild").BuildOptions} */
const entry = {
  entryPoints: { shonin: "apps/cli/src/main.ts" },
  format: "cjs",
  plugins: [loadFrom({ "./cli.ts": "./cli.mjs", "./quick.js": "./quick.js" })],
};

/** @type {import("esbuild").BuildOptions} */
const commonJs = {
  format: "cjs",
  minify: true,
  // An `import()` would start the loader for ES modules.
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "__filename" },
};

/** @type {import("esbuild").BuildOptions} */
const quick = {
  ...commonJs,
  entryPoints: { quick: "apps/cli/src/cli.ts" },
  minify: false,
  minifyWhitespace: true,
  lineLimit: 200,
  plugins: [leaveOutOtherCommands],
};

/** @type {import("esbuild").BuildOptions} */
const hook = {
  ...commonJs,
  entryPoints: { guard: "apps/cli/src/guard/hook.ts" },
  // A function, for load-compiled.ts to call.
  banner: { js: "(function (require, module, __filename) {" },
  footer: { js: "})" },
  plugins: [loadFrom({ "@shonin/core/project/settings-file": "./guard-settings.js" })],
};

/** @type {import("esbuild").BuildOptions} */
const hookSettings = {
  entryPoints: { "guard-settings": "packages/core/src/project/settings-file.ts" },
  format: "cjs",
  minify: true,
  plugins: [emptyUnusedModules],
};

/** @type {import("esbuild").BuildOptions} */
const cli = {
  entryPoints: { cli: "apps/cli/src/cli.ts" },
  format: "esm",
  outExtension: { ".js": ".mjs" },
  splitting: true,
  // Names stay, for stack traces. Lines are short, because Node prints the one that threw.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  // No subfolder: assets are found relative to whichever chunk asks for them.
  chunkNames: "[name]-[hash]",
  // Its main file is UMD, whose requires cannot be followed.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  // write-file-atomic mixes it into the names of its drafts.
  define: { __filename: "import.meta.url" },
  // CommonJS dependencies call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  plugins: [
    leaveOutOptionalModules,
    emptyUnusedModules,
    loadFrom({ "playwright-core": "./playwright-core/index.mjs" }),
  ],
};
