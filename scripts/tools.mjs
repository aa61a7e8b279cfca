import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Each folder under tools/, with a binary that shows it is installed, and any script that puts that in place. */
const TOOLS = {
  agents: { binary: "claude", postinstall: "@anthropic-ai/claude-code/install.cjs", size: "300 MB" },
  "more-agents": { binary: "codex", postinstall: null, size: "500 MB" },
  probes: { binary: "bun", postinstall: "bun/install.js", size: "200 MB" },
};

/**
 * Installs what tools/NAME pins, unless it is there already, and gives the path of its binary.
 * @param {keyof typeof TOOLS} name
 */
export function ensureTools(name) {
  const { binary, postinstall, size } = TOOLS[name];
  const folder = fileURLToPath(new URL(`../tools/${name}`, import.meta.url));
  const program = join(folder, "node_modules", ".bin", binary);
  if (isInstalled(folder, program)) return program;

  const packages = pinnedIn(folder).map((pin) => pin.join(" "));
  process.stderr.write(`Installing ${packages.join(", ")} into tools/${name} (about ${size}, once)\n`);
  run(folder, "npm", ["ci", "--ignore-scripts", "--include=optional", "--prefix", folder]);
  // Many npm setups block a postinstall, so it is always run here.
  if (postinstall) run(folder, process.execPath, [join(folder, "node_modules", postinstall)]);
  if (isInstalled(folder, program)) return program;
  throw new Error(`tools/${name} has no ${binary} binary for ${process.platform} ${process.arch}`);
}

/**
 * @param {string} folder
 * @param {string} program
 */
function isInstalled(folder, program) {
  // Until the postinstall has run, the binary is a small placeholder.
  if (!existsSync(program) || statSync(program).size <= 4096) return false;
  return pinnedIn(folder).every(([name, version]) => {
    const installed = join(folder, "node_modules", name);
    return existsSync(installed) && readManifest(installed).version === version;
  });
}

/**
 * @param {string} folder
 * @returns {[string, string][]}
 */
function pinnedIn(folder) {
  return Object.entries(readManifest(folder).dependencies);
}

/** @param {string} folder */
function readManifest(folder) {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

/**
 * @param {string} cwd
 * @param {string} program
 * @param {string[]} args
 */
function run(cwd, program, args) {
  execFileSync(program, args, { cwd, stdio: ["ignore", process.stderr, process.stderr] });
}
