import { delimiter, join } from "node:path";
import { root } from "./cache.mjs";
import { ensureDependencies } from "./dependencies.mjs";
import { runNode } from "./run-node.mjs";

const args = withDefaultCommand(process.argv.slice(2));
const cwd = process.env.INIT_CWD ?? process.cwd();
const env = userEnvironment();

ensureDependencies();
// In a process of its own, since a first build holds on to most of a gigabyte.
await runNode([join(root, "scripts/build.mjs")]);
if (args[0] === "demo") {
  await runNode([join(root, "scripts/install-agents.mjs")], { stdio: ["ignore", 2, 2] });
  env.SHONIN_CLAUDE_BIN = join(root, "tools/agents/node_modules/.bin/claude");
}
await runNode([join(root, "dist/shonin.js"), ...args], { cwd, env });

/** @param {string[]} given */
function withDefaultCommand(given) {
  const [first] = given;
  const isServe = first === undefined || (first.startsWith("-") && !/^(-h|--help|-V|--version)$/.test(first));
  return isServe ? ["serve", ...given] : given;
}

/**
 * Undoes what npm adds for a script. A task gets this PATH, and must not find shonin's own vitest on it.
 * @returns {NodeJS.ProcessEnv}
 */
function userEnvironment() {
  const path = (process.env.PATH ?? "").split(delimiter);
  const lastAdded = path.findIndex((folder) => folder.endsWith("node-gyp-bin"));
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package_|lifecycle_|command$|config_local_prefix$)|INIT_CWD$)/.test(name),
  );
  return { ...Object.fromEntries(kept), PATH: path.slice(lastAdded + 1).join(delimiter), PWD: cwd };
}
