// Installs the pinned agent binaries into tools/agents, unless they are there already.
// With --all, also those in tools/more-agents, which only the long tests need.
import { ensureTools } from "./tools.mjs";

try {
  ensureTools("agents");
  if (process.argv.includes("--all")) ensureTools("more-agents");
} catch (error) {
  process.stderr.write(`${error instanceof Error ? error.message : error}\n`);
  process.exitCode = 1;
}
