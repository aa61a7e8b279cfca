import { join } from "node:path";
import { root } from "./cache.mjs";
import { ensureDependencies } from "./dependencies.mjs";
import { runNode } from "./run-node.mjs";

ensureDependencies();
await runNode([join(root, "scripts/build.mjs")]);
const isLong = process.argv.includes("vitest.long.config.ts");
await runNode([join(root, "scripts/install-agents.mjs"), ...(isLong ? ["--all"] : [])]);
await runNode([join(root, "node_modules/vitest/vitest.mjs"), "run", ...process.argv.slice(2)]);
