// Installs the pinned agent binaries into tools/agents, unless they are there already.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const NAME = "@anthropic-ai/claude-code";
const tools = fileURLToPath(new URL("../tools/agents", import.meta.url));
const installed = join(tools, "node_modules", NAME);
const pinned = readManifest(tools).dependencies[NAME];

if (!isInstalled()) {
  process.stderr.write(`Installing ${NAME} ${pinned} into tools/agents (about 300 MB, once)\n`);
  run("npm", ["ci", "--ignore-scripts", "--include=optional", "--prefix", tools]);
  // The package's postinstall puts the binary in place. Many npm setups block it, so it is always run here.
  run(process.execPath, [join(installed, "install.cjs")]);
  if (!isInstalled()) {
    process.stderr.write(`${NAME} ${pinned} left no binary for ${process.platform} ${process.arch}\n`);
    process.exitCode = 1;
  }
}

function isInstalled() {
  const binary = join(tools, "node_modules", ".bin", "claude");
  // Until the postinstall has run, the binary is a small placeholder.
  return existsSync(binary) && statSync(binary).size > 4096 && readManifest(installed).version === pinned;
}

/** @param {string} folder */
function readManifest(folder) {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function run(program, args) {
  execFileSync(program, args, { cwd: tools, stdio: ["ignore", process.stderr, process.stderr] });
}
