// Installs the pinned agent binaries into tools/agents, unless they are there already.
import { ensureTools } from "./tools.mjs";

try {
  ensureTools("agents");
} catch (error) {
  process.stderr.write(`${error instanceof Error ? error.message : error}\n`);
  process.exitCode = 1;
}
